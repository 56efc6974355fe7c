"""A screen with a holdout, its confirmation, and what later runs say of the opening."""

import hashlib
import json
import math

import duckdb
import lxml.html
import numpy as np
import polars as pl
import pytest

from reindicate.errors import ReindicateError
from reindicate.protocols.new_user.confirmation import trial_size
from reindicate.report import holdout
from reindicate.study import StudyFolder, load_study
from reindicate.warehouse import connect
from reindicate.warehouse.results.holdout import freeze_screen
from reindicate_flows.cli import main
from tests.report.reading import panels, text
from tests.results.made_up import query
from tests.results.studies import edit_study, latest_estimates, screen
from tests.trials.plain_claims import write_claims

SHARE, N_PEOPLE = 0.4, 6000
HELD_OUT = [
    person
    for person in range(1, N_PEOPLE + 1)
    if int(hashlib.md5(str(person).encode()).hexdigest()[:8], 16) < SHARE * 2**32
]
COMPARATORS_AT_RISK = """
    select exposures.drug_id, starts.drug_id as started, starts.follow_up_days
    from cohorts.trial_members
    join cohorts.trials using (trial_id)
    join cohorts.exposures using (exposure_id)
    join cohorts.index_dates as starts using (index_id)
    where comparator = 'pooled' and not is_user
        and index_id not in (select index_id from cohorts.outcomes where is_prior or event_day < 0)
"""


def people(folder):
    with connect(folder) as warehouse:
        return set(warehouse.sql("select person_id from omop.person").pl()["person_id"])


@pytest.fixture(scope="module")
def confirmed(tmp_path_factory):
    """drug00 and drug01 help, and drug02 harms. Yields the folder and what each step left."""
    folder = StudyFolder.of(tmp_path_factory.mktemp("held_out"))
    write_claims(folder.root, N_PEOPLE, n_drugs=8, seed=5, hazard_ratios=(0.3, 0.4, 2.2))
    (folder.root / "outcome.csv").write_text("code,system\n428.0,icd9\n")
    edit_study(
        folder,
        outcomes=[{"name": "outcome", "file": "outcome.csv"}],
        negative_controls=[],
        design={"holdout": SHARE},
        candidates={"min_users": 300},
        analysis={"propensity": ["logistic"]},
        publish={"min_cell_count": 1},
    )
    outcome = screen(folder)
    assert outcome.status == 0, outcome.errors
    before = {"people": people(folder), "report": folder.report.read_text()}
    before |= {"estimates": latest_estimates(folder), "output": outcome.output}
    edit_study(folder, design={"holdout": SHARE, "follow_up_days": 100})
    assert main(["confirm", str(folder.root)]) == 0
    after = {"people": people(folder), "report": folder.report.read_text()}
    with connect(folder) as warehouse:
        after["comparators"] = warehouse.sql(COMPARATORS_AT_RISK).pl()
        frozen = freeze_screen(folder, load_study(folder.study_file))
        frozen.require_same_codes(warehouse)
        warehouse.execute("begin; update study.code_set_items set last_code = '429'")
        with pytest.raises(ReindicateError, match="have changed since the screen"):
            frozen.require_same_codes(warehouse)
    edit_study(folder, design={"holdout": SHARE})
    return folder, before, after


def test_people_are_split_by_a_hash_of_their_id_and_every_row_is_counted(confirmed):
    folder, screened, tested = confirmed
    assert tested["people"] == set(HELD_OUT)
    assert screened["people"] == set(range(1, N_PEOPLE + 1)) - set(HELD_OUT)
    quality = query(folder, "from latest_data_quality")
    aside = quality.filter(pl.col("detail").str.contains("holdout"))
    fills = pl.read_csv(folder.root / "claims/drug/drug.csv")["ENROLID"]
    assert fills.is_in(HELD_OUT).sum() in aside["n_rows"]
    assert set(aside["severity"]) == {"info"}
    assert "40% of people are held out" in screened["output"]
    assert "40% of people were held out of this screen" in screened["report"]


def test_only_the_candidates_are_tested_under_the_screens_protocol_and_pools(confirmed):
    folder, screened, tested = confirmed
    rows = query(folder, "from latest_confirmations order by one_sided_p_value")
    candidates = screened["estimates"].filter("is_candidate")
    assert set(rows["drug_name"]) == set(candidates["drug_name"]) == {"drug00", "drug01"}
    assert rows["is_confirmed"].all() and (rows["ci_upper"] < 0).all()
    first, second = rows["one_sided_p_value"]
    assert rows["holm_p_value"].to_list() == pytest.approx([2 * first, max(2 * first, second)])
    assert latest_estimates(folder).equals(screened["estimates"])

    assert tested["comparators"]["follow_up_days"].max() == 730
    audited = set(query(folder, "from latest_comparator_audit")["drug_id"])
    assert audited >= {"100", "101", "102"}
    pools = tested["comparators"].filter(~pl.col("started").is_in(audited))
    for drug, n_comparators in rows["drug_id", "n_comparators"].rows():
        assert pools.filter(drug_id=drug).height == n_comparators
    assert "2 of 2 candidates held up" in tested["report"]
    assert "has changed since the screen: design.follow_up_days" in tested["report"]
    assert "opened before" not in tested["report"]
    report = lxml.html.fromstring(tested["report"])
    assert "2 of 2 candidates held up in people held out." in text(report, "//*[@class='headline']")
    assert [text(card) for card in report.xpath("//article/h4/span")] == ["Confirmed"] * 2
    for link in report.xpath("//*[@id='confirmation']//td/a/@href"):
        assert "In the people held out it was confirmed" in text(panels(report)[link[1:]])
    assert len(report.xpath("//*[@id='confirmation']//td/a")) == 2
    assert "40% of people who are held out are not counted" in text(report, "//*[@id='attrition']")


def test_held_out_people_cannot_change_the_screen(confirmed):
    """Their claims are shuffled, thinned, and given codes that nobody else has."""
    folder, screened, _ = confirmed
    random = np.random.default_rng(0)
    for name, column, new_codes in (
        ("outpatient/outpat.csv", "DX1", ["4280", "1629", "0420", "I10"]),
        ("drug/drug.csv", "NDCNUM", ["10000000000", "99999999999"]),
    ):
        claims = pl.read_csv(path := folder.root / "claims" / name, infer_schema=False)
        is_held_out = pl.col("ENROLID").cast(int).is_in(HELD_OUT)
        theirs = claims.filter(is_held_out).sample(fraction=0.7, seed=1)
        codes = random.choice([*new_codes, *theirs[column][:50]], theirs.height)
        changed = theirs.with_columns(pl.Series(column, codes), pl.col("SVCDATE").shuffle(2))
        pl.concat([changed, claims.filter(~is_held_out)]).write_csv(path)

    outcome = screen(folder)
    assert outcome.status == 0 and "Reusing" not in outcome.output
    assert latest_estimates(folder).equals(screened["estimates"])
    assert "The holdout was opened before this report" in folder.report.read_text()


def test_a_second_opening_is_told_from_the_first(confirmed):
    folder = confirmed[0]
    first = query(folder, "from holdout_openings").row(0, named=True)
    assert (first["opening_number"], first["was_screened"]) == (1, False)
    second = freeze_screen(folder, load_study(folder.study_file)).opening
    [warning] = holdout.warnings(second)
    assert "opened before (1 time)" in warning


def test_a_screen_of_everyone_cannot_be_confirmed_and_taints_a_later_holdout(screened, capsys):
    assert main(["confirm", str(screened.root)]) == 1
    assert "held nobody out; set design.holdout" in capsys.readouterr().err

    settings = json.loads(query(screened, "select study from runs").item())
    settings["design"]["holdout"] = SHARE
    screened.results.chmod(0o644)
    with duckdb.connect(screened.results) as results:
        results.execute(
            "insert into runs select * replace ('later' as run_id, 2 as run_number, ? as study) "
            "from runs",
            [json.dumps(settings)],
        )
    assert freeze_screen(screened, load_study(screened.study_file)).opening["was_screened"]
    with duckdb.connect(screened.results) as results:
        results.execute("delete from runs where run_id != 'later'")
    assert freeze_screen(screened, load_study(screened.study_file)).opening["was_screened"]


@pytest.mark.parametrize(("risk", "difference"), [(0.5, -0.25), (0.1, -0.02), (0.01, -0.005)])
def test_the_trials_size_is_that_of_the_textbook_formula(risk, difference):
    treated, mean = risk + difference, risk + difference / 2
    spread = math.sqrt(risk * (1 - risk) + treated * (1 - treated))
    per_arm = (1.959964 * math.sqrt(2 * mean * (1 - mean)) + 0.841621 * spread) ** 2 / difference**2
    assert trial_size(risk, difference) == 2 * math.ceil(per_arm)
    assert math.isnan(trial_size(risk, 0.01))
