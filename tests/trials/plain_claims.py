"""Simulated claims that share no code or functional form with the product's own simulator."""

from datetime import date

import numpy as np
import polars as pl

STEP_DAYS, N_STEPS = 14, 156
CHRONIC = ["25000", "4019", "2724", "496", "5853", "311", "42731", "2449", "71590", "53081"]
ACUTE, FLARE, REMISSION = "486", "49392", "V700"
COMPLAINTS = ["78650", "7804", "7242", "78900"]
NOISE = ["4659", "5990", "7030", "3804", "6929", "36610", "7840", "8470", "2859", "78079", "4779"]
DISEASE, OUTCOME = "41401", "4280"


def write_claims(folder, n_people, n_drugs, seed, hazard_ratios=()):
    """The paper's extract layout. Drugs are named drug00, drug01, ...; the first ones act."""
    rng = np.random.default_rng(seed)
    effect = np.log(np.r_[hazard_ratios, np.ones(n_drugs - len(hazard_ratios))])
    age = rng.integers(45, 80, n_people)
    prevalence = rng.uniform(0.08, 0.4, len(CHRONIC))
    has_chronic = rng.random((n_people, len(CHRONIC))) < prevalence
    # State: age, recency of an acute event, in a flare, the chronic conditions, the complaints.
    on_outcome = np.r_[0.3, 1.5, 0.9, rng.uniform(0, 0.4, len(CHRONIC)), rng.uniform(0.2, 0.6, 4)]
    spread = np.r_[0.2, 1.2, 0.8, np.full(len(CHRONIC), 0.35), np.full(4, 0.6)]
    on_choice = rng.normal(size=(len(spread), n_drugs)) * spread[:, None]
    state = np.zeros((n_people, len(spread)), np.float32)
    state[:, 0] = (age - 62) / 10
    chronic, complaints = state[:, 3:-4], state[:, -4:]
    diagnosed = rng.integers(5, 70, n_people)
    last_step = np.full(n_people, N_STEPS - 1)
    is_taking, has_taken = np.zeros((2, n_people, n_drugs), bool)
    claims, fills = [], []

    def record(people, step, code):
        claims.append(pl.DataFrame({"person": people, "step": step, "DX1": code}))

    for step in range(N_STEPS):
        is_enrolled = last_step >= step

        def chance(probability, is_enrolled=is_enrolled):
            return np.flatnonzero(is_enrolled & (rng.random(n_people) < probability))

        log_hazard = state @ on_outcome + has_taken @ effect
        record(chance(0.0006 * np.exp(log_hazard)), step, OUTCOME)
        record(np.flatnonzero(is_enrolled & (diagnosed == step)), step, DISEASE)
        state[:, 1] *= np.exp(-STEP_DAYS / 240)
        complaints *= 0.97
        state[(people := chance(0.012)), 1] = 1
        record(people, step, ACUTE)
        state[people, 2] = 1 - state[(people := chance(0.016)), 2]
        record(people[state[people, 2] == 1], step, FLARE)
        record(people[state[people, 2] == 0], step, REMISSION)
        for number, code in enumerate(CHRONIC):
            chronic[(people := chance(0.05 * has_chronic[:, number])), number] = 1
            record(people, step, code)
        for code in NOISE:
            record(chance(0.015), step, code)

        starters = chance(0.045 * (step >= diagnosed) * (1 + state[:, 1]))
        for number, code in enumerate(COMPLAINTS):
            complaints[(people := starters[rng.random(len(starters)) < 0.12]), number] = 1
            record(people, step, code)
        utility = state[starters] @ on_choice + rng.gumbel(size=(len(starters), n_drugs))
        drug = np.where(has_taken[starters], -np.inf, utility).argmax(axis=1)
        if step % 4 == 0:
            people, drugs = np.nonzero(is_taking & is_enrolled[:, None])
            fills.append(pl.DataFrame({"person": people, "step": step, "drug": drugs}))
            is_taking[people, drugs] = rng.random(len(people)) > 0.1
        fills.append(pl.DataFrame({"person": starters, "step": step, "drug": drug}))
        is_taking[starters, drug] = has_taken[starters, drug] = True
        last_step[chance(0.002 * np.exp(0.5 * state @ on_outcome) * (step > 30))] = step

    def day(step, within=0):
        return (pl.lit(date(2009, 1, 5)) + pl.duration(days=step * STEP_DAYS + within)).cast(
            pl.Date
        )

    person = (pl.col("person") + 1).alias("ENROLID")
    people = pl.DataFrame({"person": range(n_people), "last": last_step, "age": age})
    # Outcomes fall early in their step, before the visit at which drugs are chosen.
    visit = day(pl.col("step"), pl.when(pl.col("DX1") == OUTCOME).then(0).otherwise(7))
    ndc = (pl.col("drug") + 10_000_000_000).cast(pl.String)
    tables = {
        "claims/Cohort.csv": people.select(
            person, index_date=day(0), DTSTART=day(0), DTEND=day(pl.col("last"), STEP_DAYS - 1)
        ),
        "claims/demo.csv": people.select(
            person, DOBYR=2012 - pl.col("age"), SEX=pl.col("person") % 2 + 1
        ),
        "claims/outpatient/outpat.csv": pl.concat(claims, how="vertical_relaxed").select(
            person, "DX1", SVCDATE=visit
        ),
        "claims/drug/drug.csv": pl.concat(fills, how="vertical_relaxed").select(
            person, NDCNUM=ndc, SVCDATE=day(pl.col("step"), 7), DAYSUPP=60
        ),
        "vocabulary/ndc_ingredient.csv": pl.DataFrame({"drug": range(n_drugs)}).select(
            ndc=ndc,
            ingredient_id=pl.col("drug") + 100,
            ingredient_name="drug" + pl.col("drug").cast(pl.String).str.zfill(2),
        ),
    }
    for name, table in tables.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        table.write_csv(folder / name)
    (folder / "study.yml").write_text(
        # Nobody fills a drug before their diagnosis, which is not a sign that the data begin late.
        "name: plain\nsource: {format: marketscan, path: claims, data_from: 2009-01-05}\n"
        f"disease: {{name: disease, icd9: [{DISEASE}]}}\n"
        f"outcomes: [{{name: outcome, icd9: [{OUTCOME}]}}]\n"
    )
