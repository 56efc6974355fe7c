"""The pre-clinical baselines: their steps, in order."""

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.joint import study_diseases, study_facts
from reindicate.evidence.knowledge.conditions import Condition
from reindicate.evidence.preclinical.catalogue import Catalogue, build_catalogue
from reindicate.evidence.preclinical.profiles import read_profile
from reindicate.evidence.preclinical.ranking import NoTreatmentError, rank_drugs
from reindicate.evidence.preclinical.validation import cross_validate
from reindicate.report.terminal.labels import by_k, show_labels, show_rounded
from reindicate.study import Study, StudyFolder
from reindicate.study.folder import SIMULATION_MARKER
from reindicate_flows import steps
from reindicate_flows.publishing import check_destinations, publish_run, recorded_run
from reindicate_flows.steps import progress, step, warn

N_SHOWN = 10


def preclinical(folder: StudyFolder, study: Study) -> None:
    """Rank drugs by their likeness to the disease's known treatments, and publish the results."""
    diseases = study_diseases(folder, study)
    if not (diseases and study.knowledge.indications):
        raise ReindicateError(
            "study.yml: `preclinical` needs knowledge.indications, and a `disease` or "
            "knowledge.disease_names; add them, or run `reindicate init` for a commented example"
        )
    check_destinations(study)
    with recorded_run(folder, study, "preclinical") as run:
        catalogue = _compare_drugs(folder, study)
        run.inputs |= {"baselines": list(catalogue.space.similarities), "notes": catalogue.notes}
        run.is_simulated = any(
            (folder.resolve(path).parent / SIMULATION_MARKER).exists()
            for path in study.knowledge.indications
        )
        for note in catalogue.notes:
            warn(note)
        scores = _rank(catalogue, diseases, study)
        validation = _validate(catalogue, study)
        publish_run(run, {"preclinical_scores": scores, "preclinical_validation": validation})
        _show_results(scores, validation)
        show_labels(steps, folder)


@step("Compare drugs")
def _compare_drugs(folder: StudyFolder, study: Study) -> Catalogue:
    profiles = [read_profile(folder.resolve(path)) for path in study.knowledge.profiles]
    return build_catalogue(study_facts(folder, study), profiles)


@step("Rank drugs")
def _rank(catalogue: Catalogue, diseases: list[Condition], study: Study) -> pl.DataFrame:
    rankings, problems = [], []
    for disease in diseases:
        try:
            rankings.append(rank_drugs(catalogue, disease, study.analysis.seed))
        except NoTreatmentError as problem:
            problems.append(problem)
    if not rankings:
        raise problems[0]
    for message in map(str, problems):
        warn(message)
    return pl.concat(rankings)


@step("Cross-validate baselines")
def _validate(catalogue: Catalogue, study: Study) -> pl.DataFrame:
    known, related, _ = catalogue.matrix(catalogue.uses)
    precision_at = sorted(set(study.knowledge.precision_at))
    return cross_validate(
        catalogue.space, related, known, precision_at, study.analysis.seed, progress
    )


def _show_results(scores: pl.DataFrame, validation: pl.DataFrame) -> None:
    for (disease,), rows in scores.group_by("disease", maintain_order=True):
        best = rows.filter(baseline="combined", is_known=False).drop_nulls("nearest_treatment")
        columns = ["rank", "drug_name", "score", "nearest_treatment", "nearest_similarity"]
        show_rounded(
            steps, f"Most like the treatments of {disease}", best.select(columns).head(N_SHOWN)
        )
    show_rounded(
        steps,
        "Cross-validation over all diseases, on drugs held out whole",
        by_k(validation, ["baseline", "scope", "n_drugs", "auc", "auc_within_disease", "chance"]),
    )
