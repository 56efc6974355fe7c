"""Whether the notes say that a drug treats a condition or causes it.

Reading a sentence this closely is slow, so it is done afterwards, for few pairs.
"""

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.evidence.literature.direction import pair_directions, read_directions
from reindicate.evidence.offlabel.findings import NO_DIRECTIONS
from reindicate.evidence.offlabel.note_events import SENTENCE_BITS, NoteReader

NOTES_PER_PAIR = 30
# One note from each person, by preference one that has both in a sentence.
_SAMPLE = f"""
    with drugs as (
        select distinct pairs.drug, pairs.indication, person_id, sentence_id
        from offlabel.events inner join offlabel_pairs_to_read as pairs on item_id = pairs.drug
        where is_drug
    ),
    notes as (
        select drug, indication, drugs.person_id,
            drugs.sentence_id >> {SENTENCE_BITS} as doc_id,
            bool_or(drugs.sentence_id = conditions.sentence_id) as shares_sentence
        from drugs inner join offlabel.events as conditions
            on drugs.sentence_id >> {SENTENCE_BITS} = conditions.sentence_id >> {SENTENCE_BITS}
            and indication = conditions.item_id and not conditions.is_drug
        group by all
    ),
    one_each as (
        from notes
        qualify row_number() over (
            partition by drug, indication, person_id order by shares_sentence desc, doc_id
        ) = 1
    )
    select drug, indication, doc_id from one_each
    qualify row_number() over (
        partition by drug, indication order by shares_sentence desc, person_id
    ) <= {NOTES_PER_PAIR}
"""


def note_directions(
    connection: DuckDBPyConnection, reader: NoteReader, codes: pl.DataFrame, pairs: pl.DataFrame
) -> pl.DataFrame:
    """drug, indication, direction and lean, for the pairs that share a note. No text is kept."""
    connection.register("offlabel_pairs_to_read", pairs.select("drug", "indication").to_arrow())
    sample = connection.sql(_SAMPLE).pl()
    if sample.is_empty():
        return NO_DIRECTIONS
    notes = pl.concat(batch.join(sample, on="doc_id", how="semi") for batch in reader.batches())
    concepts = reader.terms.concepts.select("concept_id", "code")
    items = concepts.join(codes, on="code").select("concept_id", "is_drug", "item_id")
    statements = read_directions(notes, reader.annotator.annotate(notes))
    for side, name, is_drug in (("drug_id", "drug", True), ("disease_id", "indication", False)):
        numbers = items.filter(is_drug=is_drug).select(**{side: "concept_id", name: "item_id"})
        statements = statements.join(numbers, on=side).drop(side)
    directions = pair_directions(
        statements.join(sample, on=sample.columns, how="semi").rename(
            {"drug": "drug_id", "indication": "disease_id"}
        )
    )
    return directions.select("direction", "lean", drug="drug_id", indication="disease_id")
