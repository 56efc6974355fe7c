"""`reindicate screen`, as its users see it."""

import json
import re
import subprocess
import sys

import pytest

from reindicate.study import StudyFolder
from reindicate.warehouse import connect, run_dbt, write_dbt_project
from tests.results.made_up import AWKWARD_NAMES, query
from tests.results.processes import reindicate
from tests.results.studies import (
    OUTCOME_NAME,
    RARE_NDC,
    STUDY_NAME,
    edit_study,
    latest_estimates,
    own_fills,
    run_ids,
    screen,
)

TRAINING = "Train propensity model"


def test_matches_come_before_training_and_the_ranking_last(first_screen):
    folder, output = first_screen
    matched = query(folder, "select n_people from code_set_matches where role = 'outcome'").item()
    signs = [rf"{re.escape(OUTCOME_NAME)} +{matched}", TRAINING, "Verdict", "claims are simulated"]
    positions = [re.search(sign, output).start() for sign in signs]
    assert positions == sorted(positions)


def test_awkward_names_stay_text(first_screen):
    folder, output = first_screen
    estimates = latest_estimates(folder)
    assert set(AWKWARD_NAMES) <= set(estimates["drug_name"])
    assert set(estimates["outcome"]) == {OUTCOME_NAME}
    assert query(folder, "select study_name from runs").item() == STUDY_NAME
    assert all(name in output for name in AWKWARD_NAMES)


def test_the_run_records_its_files_and_timings(first_screen):
    run = query(first_screen[0], "from runs").row(0, named=True)
    assert any(name.endswith("ndc_ingredient.csv") for name in json.loads(run["inputs"])["files"])
    assert json.loads(run["timings"])[TRAINING] > 0


def test_results_describe_themselves(screened):
    first = latest_estimates(screened).row(0, named=True)
    assert (first["database"], first["follow_up_days"]) == (STUDY_NAME, 730)
    assert first["disease"] == "coronary artery disease"
    assert first["n_users"] < first["person_years_users"] < 2 * first["n_users"]
    codes = query(screened, "select system, first_code from code_sets where role = 'outcome'")
    assert set(codes.rows()) == {("icd9", "428"), ("icd10", "I50")}
    edit_study(screened, source={"name": "ccae"})
    screen(screened)
    assert set(latest_estimates(screened)["database"]) == {"ccae"}


def test_many_rows_of_few_people_are_hidden(first_screen):
    folder = first_screen[0]
    with connect(folder) as warehouse:
        rare = warehouse.sql("from estimates.data_quality where detail = ?", params=[RARE_NDC]).pl()
        starts = warehouse.sql("from estimates.attrition where unit = 'index_dates'").pl()
        lost = warehouse.sql(
            "select count(*), count(distinct person_id) from cohorts.drug_starts "
            "where failed_rule = 'baseline' and level = 'ingredient'"
        ).fetchall()
    assert rare["n_rows", "n_rows_people"].rows() == [(24, 1)]
    assert RARE_NDC not in folder.report.read_text()
    assert lost[0] in starts["n_lost", "n_lost_people"].rows()
    assert (starts["n_remaining_people"] < starts["n_remaining"]).all()


def test_no_published_column_names_a_person(first_screen):
    columns = query(first_screen[0], "select column_name from information_schema.columns")
    assert not columns["column_name"].str.contains("person_id|enrolid").any()


def test_an_unchanged_rerun_loads_no_dbt_torch_or_prefect_and_gives_the_same(screened):
    before = latest_estimates(screened)
    script = "import sys, reindicate_flows.cli as cli; cli.main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "screen", screened.study_file]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert not {"dbt.cli", "torch", "prefect"} & set(output.splitlines()[-1].split())
    assert len(run_ids(screened)) == 2
    assert latest_estimates(screened).equals(before)


def test_the_model_is_reused_until_something_that_it_depends_on_changes(screened):
    def steps_after(**sections):
        edit_study(screened, **sections)
        output = screen(screened).output
        return TRAINING in output, "Estimate effects" in output

    assert steps_after(name="renamed", publish={"min_cell_count": 20}) == (False, False)
    assert steps_after(analysis={"estimand": "overlap"}) == (False, True)
    assert set(latest_estimates(screened)["estimand"]) == {"overlap"}
    assert steps_after(analysis={"propensity": ["logistic"]}) == (True, True)
    for checkpoint in screened.root.glob(".reindicate/*/*/*.parquet"):
        checkpoint.write_text("damaged")
    assert steps_after() == (False, True)
    fills = own_fills(screened)
    fills.write_text("".join(fills.read_text().splitlines(keepends=True)[:-500]))
    assert steps_after() == (True, True)


def test_a_dry_run_sizes_the_trials_and_changes_no_result(screened):
    before, trial = screened.results.read_bytes(), latest_estimates(screened).row(0, named=True)
    outcome = screen(screened, "--dry-run")
    assert outcome.status == 0
    assert re.search(
        rf"{re.escape(trial['drug_name'])} +pooled +{trial['n_users']} .*%", outcome.output
    )
    assert "Attrition" in outcome.output
    assert TRAINING not in outcome.output
    assert screened.results.read_bytes() == before


def test_a_study_in_which_no_drug_qualifies_says_why_and_publishes_its_attrition(screened):
    unmatched = {"name": "smallpox", "icd9": ["050"], "icd10": ["B03"]}
    edit_study(screened, candidates={"min_users": 5000}, covariates=[unmatched])
    outcome = screen(screened)
    assert outcome.status == 0
    assert re.search("Warning: covariate 'smallpox'.*nobody", outcome.output)
    assert re.search("No drug qualified.*At least 5000 users.*min_users", outcome.output)
    assert latest_estimates(screened).is_empty()
    drugs = query(screened, "from latest_attrition where unit = 'drugs' order by step")
    assert (drugs["n_remaining"][0], drugs["n_remaining"][-1]) == (8, 0)


def test_stored_runs_survive_a_full_refresh_and_keep_their_grain(screened):
    write_dbt_project(screened.root)
    dbt = [sys.executable, "-m", "dbt.cli.main", "run", "--full-refresh"]
    subprocess.run(dbt, cwd=screened.root, check=True, capture_output=True)
    run_dbt(screened, ["tag:screen,test_name:grain"], command="test")
    with connect(screened) as warehouse:
        kept = warehouse.sql("from marts.effect_estimates order by all").pl()
    assert kept.equals(query(screened, "from effect_estimates order by all"))


def remove_claims(folder):
    (folder.root / "claims").unlink()


def rename_column(folder):
    fills = own_fills(folder)
    fills.write_text(fills.read_text().replace("NDCNUM", "OTHER", 1))


def mistype_code(folder):
    edit_study(folder, outcomes=[{"name": "stroke", "icd10": ["I6?"]}])


def mistype_key(folder):
    edit_study(folder, design={"followup_days": 365})


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (remove_claims, r"claims.*source\.path"),
        (rename_column, r"(?i)drug.*\.csv.*ndcnum"),
        (mistype_code, r"study\.yml.*I6\?"),
        (mistype_key, r"study\.yml.*followup_days.*follow_up_days"),
    ],
)
def test_a_mistake_gives_one_line_and_leaves_the_results(screened, mistake, message):
    before = screened.results.read_bytes(), screened.report.read_bytes()
    mistake(screened)
    finished = reindicate("screen", screened.study_file)
    assert finished.returncode == 1
    [line] = finished.stderr.splitlines()
    assert re.search(message, line)
    assert (screened.results.read_bytes(), screened.report.read_bytes()) == before


def public_study(root, **settings):
    (root / "study.yml").write_text(json.dumps({"name": "public"} | settings, default=str))
    return StudyFolder.of(root)


def test_celecoxib_against_diclofenac_and_then_every_drug(shared_data, tmp_path):
    folder = public_study(
        tmp_path,
        source={"format": "omop", "path": shared_data / "claims/omop_gibleed"},
        disease={"name": "osteoarthritis", "concepts": [80180]},
        outcomes=[{"name": "gastrointestinal bleeding", "concepts": [192671]}],
        candidates={"only": ["celecoxib"]},
        comparator={"strategies": ["named"], "drugs": ["diclofenac"]},
    )
    assert screen(folder).status == 0
    [trial] = latest_estimates(folder).iter_rows(named=True)
    counts = ["n_users", "n_comparators", "events_users", "events_comparators"]
    assert [trial[count] for count in counts] == [1800, 830, 355, 125]
    with connect(folder) as warehouse:
        [exact] = warehouse.sql("from estimates.effect_estimates").pl().to_dicts()
    assert [exact[count] for count in counts] == [1800, 830, 355, 124]
    assert exact["crude_risk_difference"] == pytest.approx(0.04799, abs=5e-6)
    edit_study(folder, candidates={}, comparator={})
    assert screen(folder).status == 0
    assert {"celecoxib", "diclofenac"} <= set(
        latest_estimates(folder)["drug_name"].str.to_lowercase()
    )


def test_the_papers_sample_is_said_to_be_too_small(shared_data, tmp_path):
    folder = public_study(
        tmp_path,
        source={
            "path": shared_data / "claims/deepipw_synthetic",
            "vocabulary": shared_data / "vocabulary",
        },
        disease={"name": "coronary artery disease", "icd9": ["410-414"]},
        outcomes=[{"name": "heart failure or stroke", "icd9": ["428", "434.91"]}],
        candidates={"min_users": 5},
        design={"baseline_days": 30},
    )
    outcome = screen(folder)
    assert outcome.status == 0
    assert re.search(r"too small to say .*: (\d+) of \1\.", outcome.output)
    assert "ok" not in set(latest_estimates(folder)["status"])
    with connect(folder) as warehouse:
        [(last_year,)] = warehouse.sql(
            "select max(year(index_date)) from cohorts.index_dates"
        ).fetchall()
    assert last_year > 2262
