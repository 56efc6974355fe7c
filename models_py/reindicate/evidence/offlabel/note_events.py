"""From notes to dated mentions of drugs and conditions. The text itself is not kept."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.evidence.offlabel.coded_events import CodedEvents, Count
from reindicate.evidence.offlabel.note_lexicon import NoteLexicon
from reindicate.evidence.offlabel.notes import read_notes
from reindicate.evidence.text import Annotator
from reindicate.evidence.text.context import add_context
from reindicate.runners import Runner, run_in_threads

# A sentence_id is the doc_id of its note, followed by this many bits for its place in the note.
SENTENCE_BITS = 20
_MENTIONS = "offlabel_note_mentions"
_KEPT = "mentions kept"
_Annotated = tuple[pl.DataFrame, pl.Series, Counter[str]]


class NoteReader:
    def __init__(self, files: Sequence[Path], date_format: str | None, terms: NoteLexicon) -> None:
        self._files, self._date_format = files, date_format
        self.terms = terms
        self.annotator = Annotator(terms.lexicon)

    def batches(self) -> Iterator[pl.DataFrame]:
        """person, date, text and doc_id, which counts the notes of all files."""
        n_notes = 0
        for path in self._files:
            for batch in read_notes(path, self._date_format):
                yield batch.with_columns(doc_id=pl.int_range(n_notes, n_notes + len(batch)))
                n_notes += len(batch)


def annotate_notes(
    connection: DuckDBPyConnection, reader: NoteReader, runner: Runner = run_in_threads
) -> CodedEvents:
    """The mentions stay in a temporary table of this connection."""
    connection.execute(
        f"create or replace temp table {_MENTIONS} "
        "(person_id ubigint, event_date date, code integer, sentence_id bigint)"
    )
    tally: Counter[str] = Counter()
    people = pl.Series(dtype=pl.UInt64)
    terms = reader.terms
    shared = reader.annotator, terms.concepts
    for mentions, batch_people, batch_tally in runner(_annotate, shared, reader.batches()):
        connection.from_arrow(mentions.to_arrow()).insert_into(_MENTIONS)
        people.append(batch_people)
        tally.update(batch_tally)
    if people.is_empty():
        raise ReindicateError("study.yml: no note in offlabel.notes has a person, date and text")

    codes = connection.sql(f"select distinct code::uinteger as code from {_MENTIONS}").pl()
    mentioned = terms.concepts.join(codes, on="code", how="semi").sort("code")
    indications = terms.diseases.join(terms.concepts, on="concept_id").select(
        "disease_key", indication_id="concept_id", indication_name="name"
    )
    conditions, subtypes = _hierarchy(terms, mentioned.filter(group="disorder"), indications)
    return CodedEvents(
        source="notes",
        n_people=people.n_unique(),
        query=f"from {_MENTIONS}",
        drugs=_drugs(terms, mentioned.filter(group="chemical")),
        conditions=conditions,
        indications=indications,
        subtypes=subtypes,
        related=terms.related,
        counts=[Count(measure, value, True) for measure, value in tally.items()],
    )


def _annotate(shared: tuple[Annotator, pl.DataFrame], batch: pl.DataFrame) -> _Annotated:
    annotator, concepts = shared
    notes = batch.drop_nulls().with_columns(pl.col("person").hash())
    found = annotator.annotate(notes).join(concepts.select("concept_id", "code"), on="concept_id")
    reasons = {
        "mentions left out: about someone else": pl.col("experiencer") != "patient",
        "mentions left out: negated": pl.col("negated"),
        "mentions left out: laboratory value": pl.col("is_lab_value"),
        "mentions left out: hypothetical": pl.col("temporality") == "hypothetical",
    }
    reason = pl.coalesce(*(pl.when(why).then(pl.lit(name)) for name, why in reasons.items()))
    mentions = add_context(notes, found).with_columns(reason=reason.fill_null(_KEPT))
    tally = Counter(
        {
            "notes annotated": len(notes),
            "notes left out: no person, date or text": len(batch) - len(notes),
            **dict.fromkeys([_KEPT, *reasons], 0),
        }
    )
    tally.update(dict(mentions["reason"].value_counts().iter_rows()))
    kept = mentions.filter(reason=_KEPT).join(notes.drop("text"), "doc_id", maintain_order="left")
    place = pl.col("sentence") - pl.col("sentence").min().over("doc_id")
    events = kept.select("person", "date", "code", pl.col("doc_id") * 2**SENTENCE_BITS + place)
    return events, notes["person"].unique(), tally


def _drugs(terms: NoteLexicon, mentioned: pl.DataFrame) -> pl.DataFrame:
    # A term of several concepts is a combination, and no synonym of any of them.
    own_terms = terms.lexicon.terms.filter(group="chemical").filter(pl.len().over("term") == 1)
    synonyms = own_terms.group_by("concept_id").agg(synonyms="term")
    return mentioned.join(synonyms, on="concept_id", how="left", maintain_order="left").select(
        "code", "synonyms", drug_id="concept_id", drug_name="name", vocabulary=pl.lit("lexicon")
    )


def _hierarchy(
    terms: NoteLexicon, mentioned: pl.DataFrame, indications: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    ids = indications["indication_id"].unique()
    starts = pl.concat([mentioned["concept_id"], ids]).unique()
    above = terms.lexicon.ancestors(starts).filter(pl.col("ancestor_id").is_in(ids.implode()))
    at_or_above = pl.concat([above, pl.DataFrame({"concept_id": ids, "ancestor_id": ids})])
    conditions = mentioned.join(at_or_above, on="concept_id", how="left")
    return (
        conditions.select("code", indication_id="ancestor_id"),
        above.select(indication_id="concept_id", broader_id="ancestor_id"),
    )
