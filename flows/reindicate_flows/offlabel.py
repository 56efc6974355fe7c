"""Detecting off-label use: its steps, in order."""

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.offlabel.ablation import choose_and_test
from reindicate.evidence.offlabel.claim_events import (
    CLAIM_MODELS,
    read_claim_events,
    store_disease_codes,
)
from reindicate.evidence.offlabel.coded_events import CodedEvents, Count
from reindicate.evidence.offlabel.empirical_features import (
    MODELS,
    read_empirical_features,
    store_events,
)
from reindicate.evidence.offlabel.findings import (
    NO_DIRECTIONS,
    judge_pairs,
    pairs_to_read,
    read_severity,
    scored_pairs,
    store_every_score,
)
from reindicate.evidence.offlabel.grid import PairGrid, build_grid
from reindicate.evidence.offlabel.known_uses import KnownUses, read_known_uses
from reindicate.evidence.offlabel.learning import Learner
from reindicate.evidence.offlabel.note_directions import note_directions
from reindicate.evidence.offlabel.note_events import NoteReader, annotate_notes
from reindicate.evidence.offlabel.note_lexicon import build_note_lexicon
from reindicate.evidence.offlabel.notes import note_files
from reindicate.evidence.offlabel.products import read_products
from reindicate.evidence.text import load_lexicon
from reindicate.report.sections.offlabel import what_the_data_add
from reindicate.study import Study, StudyFolder
from reindicate.study.folder import SIMULATION_MARKER
from reindicate.study.offlabel import OffLabel
from reindicate.warehouse import connect, refresh_cohorts, run_dbt
from reindicate.warehouse.inputs import load_inputs
from reindicate.warehouse.results import Run, open_results
from reindicate_flows.cluster import cluster, work_runner
from reindicate_flows.publishing import check_destinations, publish_run, recorded_run
from reindicate_flows.steps import show, step, tell, warn

FEW_USES = 100
FINDINGS_SHOWN = 20


def offlabel(folder: StudyFolder, study: Study) -> None:
    """Find drugs that notes or claims show in use for conditions that no table lists them for."""
    settings = study.offlabel or OffLabel()
    if not (settings.notes or study.source):
        raise ReindicateError(
            "study.yml: `offlabel` needs data; name files in offlabel.notes, or claims in `source`"
        )
    check_destinations(study)
    with recorded_run(folder, study, "offlabel") as run:
        known = step("Read known uses")(read_known_uses)(folder, study, settings)
        events, grid, notes = _gather_events(run, settings, known)
        step("Count co-mentions")(run_dbt)(folder, [MODELS], study=study)
        scored, ablation, counts = _classify(run, settings, grid)
        to_read = pairs_to_read(scored, settings)
        directions = _read_directions(run, notes, grid, to_read) if notes else NO_DIRECTIONS
        pairs, left_out = judge_pairs(scored, directions)
        counts = [
            Count("people", events.n_people, is_patient_level=True),
            *(*events.counts, *grid.counts, *counts, *left_out),
            Count("findings", int(pairs["is_finding"].sum())),
        ]
        frames = {
            "offlabel_pairs": pairs,
            "offlabel_ablation": ablation,
            "offlabel_summary": pl.DataFrame(counts).with_row_index("position", offset=1),
        }
        source = pl.lit(events.source).alias("evidence_source")
        publish_run(run, {name: frame.with_columns(source) for name, frame in frames.items()})
        _show_findings(folder)


@step("Find drugs and conditions")
def _gather_events(
    run: Run, settings: OffLabel, known: KnownUses
) -> tuple[CodedEvents, PairGrid, NoteReader | None]:
    severity = read_severity(settings.severity and run.folder.resolve(settings.severity))
    notes = _open_notes(run, settings, known) if settings.notes else None
    if not notes:
        run.inputs["cohort_build"] = refresh_cohorts(run.folder, run.study, cluster())
        with connect(run.folder) as connection:
            store_disease_codes(connection, known.uses)
        run_dbt(run.folder, CLAIM_MODELS, study=run.study)
    with connect(run.folder) as connection:
        if notes:
            load_inputs(connection, run.study, run.folder, read_claims=False)
            events = annotate_notes(connection, notes, work_runner())
        else:
            events = read_claim_events(connection, known.uses)
        grid = build_grid(events, known, severity)
        store_events(connection, events, grid, settings.window_days)
    return events, grid, notes


def _open_notes(run: Run, settings: OffLabel, known: KnownUses) -> NoteReader:
    resolve = run.folder.resolve
    files = note_files(map(resolve, settings.notes))
    run.inputs["notes"] = [{"file": file.name, "bytes": file.stat().st_size} for file in files]
    run.is_simulated = all(file.with_name(SIMULATION_MARKER).exists() for file in files)
    given = load_lexicon(map(resolve, settings.lexicons)) if settings.lexicons else None
    if given is None:
        warn("Without offlabel.lexicons, notes are searched for the tables' own names only.")
    terms = build_note_lexicon(given, known, read_products(map(resolve, settings.products)))
    return NoteReader(files, settings.date_format, terms)


@step("Train, test and score")
def _classify(
    run: Run, settings: OffLabel, grid: PairGrid
) -> tuple[pl.DataFrame, pl.DataFrame, list[Count]]:
    with connect(run.folder) as connection:
        empirical = read_empirical_features(connection, grid.shape)
    learner = Learner(empirical, grid.knowledge, run.study.analysis.seed)
    if learner.n_uses < FEW_USES:
        warn(f"Only {learner.n_uses} known uses occur in the data, so probabilities are rough.")
    if not learner.has_priors:
        warn(
            "Too few drugs and indications have several known uses; only the data's features count."
        )
    choice = choose_and_test(learner, settings)
    probability = learner.probabilities(choice.classifier, choice.features)
    with connect(run.folder) as connection:
        store_every_score(connection, grid, probability)
    counts = [
        Count("known uses in the data", learner.n_uses),
        Count("known uses learnt from", int(learner.labelled.is_use.sum())),
        Count("negative examples", int((~learner.labelled.is_use).sum())),
        Count(
            "negatives set aside: the data show a use",
            int(learner.looks_like_use(choice.features).sum()),
        ),
        Count("pairs scored", probability.size),
        Count("pairs at min_probability", int((probability >= settings.min_probability).sum())),
    ]
    return scored_pairs(grid, probability, empirical, settings), choice.table, counts


@step("Tell uses from side effects")
def _read_directions(
    run: Run, notes: NoteReader, grid: PairGrid, pairs: pl.DataFrame
) -> pl.DataFrame:
    with connect(run.folder) as connection:
        return note_directions(connection, notes, grid.codes, pairs)


def _show_findings(folder: StudyFolder) -> None:
    """From the published tables, so that the terminal shows no small count either."""
    with open_results(folder) as results:
        tests = results.sql("from latest_offlabel_ablation").to_arrow_table().to_pylist()
        findings = results.sql(
            """
            select drug_name as "Drug", indication_name as "Condition",
                coalesce(n_patients::varchar, 'few') as "Patients",
                printf('%.3f', probability) as "Probability"
            from latest_offlabel_uses order by rank
            """
        ).pl()
    tell(what_the_data_add(tests))
    if len(findings):
        cut = f" (first {FINDINGS_SHOWN} of {len(findings):,})" * (len(findings) > FINDINGS_SHOWN)
        show(f"Likely off-label uses{cut}", findings.head(FINDINGS_SHOWN))
    tell(f"{len(findings):,} likely off-label uses; see {folder.report}")
