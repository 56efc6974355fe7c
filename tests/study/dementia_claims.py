"""Simulated claims after mild cognitive impairment, and a plain count of a study on them."""

import csv
from collections import Counter, defaultdict
from datetime import date, timedelta
from itertools import groupby
from operator import itemgetter

import numpy as np

DRUGS = {
    "losartan": "C09CA01",
    "valsartan": "C09CA03",
    "lisinopril": "C09AA03",
    "atorvastatin": "C10AA05",
    "simvastatin": "C10AA01",
    "omeprazole": "A02BC01",
}
MCI, DEMENTIA, PARKINSON, DIABETES = "G31.84", "G30.9", "G20", "E11.9"
CONTROLS = ["H61.20", "H52.4", "L60.0", "L84", "M20.10", "M72.2"]
DAY_ZERO = date(2016, 1, 1)


def draw_people(n_people, seed=0):
    """Losartan halves the hazard of dementia, and goes to the old and diabetic, who get it more."""
    rng, people = np.random.default_rng(seed), []
    for number in range(1, n_people + 1):
        born, is_diabetic = int(rng.integers(1928, 1965)), rng.random() < 0.3
        frailty = (1946 - born) / 20 + is_diabetic
        death = 400 + int(rng.exponential(14_000 * np.exp(-frailty)))
        last = min(death, 400 + int(rng.exponential(9000)), 3650)
        claims = [(int(rng.integers(200, 900)), MCI)]
        claims += [(int(rng.integers(0, 200)), DIABETES)] * is_diabetic
        claims += [(int(rng.integers(0, 3000)), PARKINSON)] * (rng.random() < 0.1)
        claims += [(int(rng.exponential(9000)), code) for code in CONTROLS]
        starts = {
            drug: int(rng.integers(300, 1500))
            for drug in DRUGS
            if rng.random() < 0.25 * np.exp(0.4 * frailty * (drug == "losartan"))
        }
        onset = 400 + rng.exponential(5000 * np.exp(-frailty))
        onset += max(0, onset - starts.get("losartan", np.inf))
        claims += [(int(onset + 60 * visit), DEMENTIA) for visit in range(rng.integers(1, 8))]
        fills = [(day + 30 * refill, drug) for drug, day in starts.items() for refill in range(4)]
        people.append(
            {
                "id": number,
                "born": born,
                "sex": ["female", "male"][number % 2],
                "last": last,
                "has_died": last == death,
                "claims": sorted(claim for claim in claims if claim[0] <= last),
                "fills": sorted(fill for fill in fills if fill[0] <= last),
            }
        )
    return people


def write_claims(root, people, has_classes=True):
    """Tuva's layout, and a crosswalk."""

    def day(number):
        return DAY_ZERO + timedelta(number)

    ndc = {drug: 10**10 + number for number, drug in enumerate(DRUGS)}
    tables = {
        "claims/eligibility.csv": [
            (
                "person_id",
                "gender",
                "birth_date",
                "enrollment_start_date",
                "enrollment_end_date",
                "death_date",
            ),
            *(
                (
                    p["id"],
                    p["sex"],
                    p["born"] and date(p["born"], 7, 1),
                    day(0),
                    day(p["last"]),
                    day(p["last"]) if p["has_died"] else "",
                )
                for p in people
            ),
        ],
        "claims/medical_claim.csv": [
            ("person_id", "claim_start_date", "diagnosis_code_1"),
            *((p["id"], day(when), code) for p in people for when, code in p["claims"]),
        ],
        "claims/pharmacy_claim.csv": [
            ("person_id", "dispensing_date", "ndc_code", "days_supply"),
            *((p["id"], day(when), ndc[drug], 30) for p in people for when, drug in p["fills"]),
        ],
        "vocabulary/ndc_ingredient.csv": [
            ("ndc", "ingredient_id", "ingredient_name"),
            *((ndc[drug], drug, drug) for drug in DRUGS),
        ],
    }
    if has_classes:
        tables["vocabulary/ingredient_atc.csv"] = [("ingredient_id", "atc_code"), *DRUGS.items()]
    for name, rows in tables.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        with (root / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)


STUDY = """
name: dementia after mild cognitive impairment
source: {format: tuva, path: claims}
publish: {min_cell_count: 1}
disease: {name: mild cognitive impairment, icd10: [G31.84]}
outcomes:
  - {name: dementia, icd10: [F01-F03, G30], min_claims: 2}
eligibility:
  min_age: 60
  max_age: 85
  index_from: 2017-03-01
  index_to: 2019-12-31
  exclude_conditions: [{name: Parkinson's disease, icd10: [G20]}]
covariates: [{name: diabetes, icd10: [E11]}]
negative_controls:
  - {name: impacted cerumen, icd10: [H61.2]}
  - {name: presbyopia, icd10: [H52.4]}
  - {name: lipoma, icd10: [D17]}
  - {name: viral warts, icd10: [B07]}
candidates: {min_users: 100}
comparator: {strategies: [same_class, pooled], drugs: [omeprazole]}
design: {follow_up_days: 1826}
"""


def plain_arms(people, drug, comparators, is_new_to_all):
    """Each arm's (days, 0 censored | 1 dementia | 2 death) under `STUDY`, and who was left out."""
    arms, left_out = defaultdict(list), Counter()
    for person in people:
        first_fill = {name: day for day, name in reversed(person["fills"])}
        first_claim = defaultdict(lambda: np.inf, {c: d for d, c in reversed(person["claims"])})
        dementia_days = [day for day, code in person["claims"] if code == DEMENTIA]
        for started in {drug, *comparators} & first_fill.keys():
            day = first_fill[started]
            index_date = DAY_ZERO + timedelta(day)
            rivals = {drug, *comparators} if is_new_to_all else {drug}
            other_arm = set(comparators) if started == drug else {drug}
            if not (
                max(365, first_claim[MCI]) <= day < min(person["last"], first_claim[PARKINSON])
                and 60 <= index_date.year - person["born"] <= 85
                and date(2017, 3, 1) <= index_date <= date(2019, 12, 31)
            ):
                continue
            arm = "users" if started == drug else "comparators"
            end = min(person["last"], day + 1826)
            if any(first_fill.get(rival, np.inf) < day + (rival in other_arm) for rival in rivals):
                left_out[f"n_{arm}_not_new"] += 1
            elif first_claim[DEMENTIA] <= day:
                left_out[f"n_{arm}_prior_outcome"] += 1
            elif len(dementia_days) > 1 and dementia_days[1] <= end:
                arms[arm].append((dementia_days[1] - day, 1))
            else:
                arms[arm].append((end - day, 2 * (person["has_died"] and end == person["last"])))
    return arms["users"], arms["comparators"], left_out


def cumulative_incidence(arm):
    risk, event_free, at_risk = 0, 1, len(arm)
    for _, leaving in groupby(sorted(arm), key=itemgetter(0)):
        ends = [end for _, end in leaving]
        risk += event_free * ends.count(1) / at_risk
        event_free *= 1 - (len(ends) - ends.count(0)) / at_risk
        at_risk -= len(ends)
    return risk
