"""Workers find the mentions that one process finds."""

from contextlib import closing

import duckdb
import polars as pl

from reindicate.evidence.literature import abstracts
from reindicate.evidence.literature.names import resolve_names
from reindicate.evidence.offlabel.known_uses import read_known_uses
from reindicate.evidence.offlabel.note_events import NoteReader, annotate_notes
from reindicate.evidence.offlabel.note_lexicon import build_note_lexicon
from reindicate.evidence.offlabel.notes import note_files
from reindicate.evidence.offlabel.products import read_products
from reindicate.evidence.text import Lexicon, load_lexicon
from reindicate.runners import run_in_threads
from reindicate.simulation.notes import write_simulated_notes
from reindicate.study import StudyFolder, parse_study
from reindicate.study.execution import Execution
from reindicate.warehouse.stored import create_stored_tables
from reindicate_flows.cluster.runner import DaskRunner


def on_workers_and_alone(scheduler, root, annotate):
    with closing(DaskRunner(StudyFolder.of(root), Execution(dask=scheduler.address))) as runner:
        return annotate(runner), annotate(run_in_threads)


def test_notes(scheduler, tmp_path):
    section = write_simulated_notes(tmp_path / "notes", ["belorvex"], "gout", n_people=300)
    folder = StudyFolder.of(tmp_path)
    study = parse_study({"name": "notes", "offlabel": section}, "study.yml")
    terms = build_note_lexicon(
        load_lexicon(map(folder.resolve, study.offlabel.lexicons)),
        read_known_uses(folder, study, study.offlabel),
        read_products([]),
    )
    files = 3 * note_files(map(folder.resolve, study.offlabel.notes))

    def annotate(runner):
        with duckdb.connect() as connection:
            events = annotate_notes(connection, NoteReader(files, None, terms), runner)
            mentions = connection.sql(f"{events.query} order by all").fetchall()
        return mentions, events.n_people, events.counts

    spread, alone = on_workers_and_alone(scheduler, tmp_path, annotate)
    assert spread == alone
    assert len(spread[0]) > 1000


def test_abstracts(scheduler, tmp_path):
    terms = {"concept_id": ["A", "G"], "term": ["aspirin", "gout"], "group": ["chemical"] * 2}
    vocabulary = resolve_names(Lexicon.of(pl.DataFrame(terms)), {})
    files = [tmp_path / f"{number}.csv" for number in range(7)]
    for number, file in enumerate(files):
        file.write_text(f"id,text\n{number},{'Then ' * number}aspirin for gout.\n")

    def annotate(runner):
        with duckdb.connect() as connection:
            create_stored_tables(connection)
            abstracts.store_abstracts(connection, files, vocabulary, runner)
            return connection.sql("select concept_id, start from literature.mentions").fetchall()

    spread, alone = on_workers_and_alone(scheduler, tmp_path, annotate)
    by_hand = [each for n in range(7) for each in (("A", 5 * n), ("G", 5 * n + 12))]
    assert spread == alone == by_hand
