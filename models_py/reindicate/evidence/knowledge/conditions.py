"""Which indications of the tables are a given condition, by name, identifier or ICD code."""

from dataclasses import dataclass

import polars as pl

from reindicate.evidence.knowledge.diseases import disease_words
from reindicate.evidence.knowledge.identifiers import self_describing
from reindicate.terminology.icd import CodeRange, IcdVersion, listed_ranges

# Words that an indication may add to a condition's name and still mean that condition. Any other
# may change the disease, as "pulmonary" does in "pulmonary hypertension".
QUALIFIERS = (
    "acute chronic mild moderate severe early advanced recurrent relapsed refractory resistant "
    "essential mellitus pectoris congestive adult treatment therapy adjunct management maintenance "
    "prevention prophylaxis primary secondary slow progression to and"
)
VAGUE_WORDS = {"disease", "disorder", "syndrome", "type"}
ICD_COLUMNS: dict[IcdVersion, str] = {9: "icd9", 10: "icd10"}


@dataclass(frozen=True)
class Condition:
    name: str
    aliases: tuple[str, ...] = ()
    """Other names, or identifiers such as umls:C0010054."""
    icd_ranges: tuple[tuple[int, CodeRange], ...] = ()
    excluded_ranges: tuple[tuple[int, CodeRange], ...] = ()

    def covers(self, cell: str, version: IcdVersion) -> bool:
        """Whether a code, or a whole range such as 410-414.99, of a cell lies in the condition."""
        return any(
            self._has(listed.first, version) and self._has(listed.last, version)
            for listed in listed_ranges(cell, version)
        )

    def _has(self, code: str, version: IcdVersion) -> bool:
        included, excluded = (
            any(own == version and code in codes for own, codes in ranges)
            for ranges in (self.icd_ranges, self.excluded_ranges)
        )
        return included and not excluded


def match_indications(uses: pl.DataFrame, condition: Condition) -> pl.DataFrame:
    """`uses` with `matched_by` (name, id, code, same_concept or null) and `is_near_miss`.

    It needs disease_key, disease_name, disease_ids, icd9 and icd10.
    """
    terms = pl.DataFrame({"term": [condition.name, *condition.aliases]}).select(
        identifier=self_describing(pl.col("term")), words=disease_words(pl.col("term"))
    )
    names = uses.select(pl.col("disease_name").unique().drop_nulls()).with_columns(
        words=disease_words(pl.col("disease_name"))
    )
    named = terms.filter(pl.col("identifier").is_null())
    wordings = [set(words) for words in named["words"].to_list() if words]
    same, near = _matching_names(names, wordings)
    codes = [
        pl.col(column).is_in(
            [code for code in uses[column].drop_nulls().unique() if condition.covers(code, version)]
        )
        for version, column in ICD_COLUMNS.items()
    ]
    identifiers = terms["identifier"].drop_nulls().to_list()
    direct = (
        pl.when(pl.col("disease_name").is_in(same))
        .then(pl.lit("name"))
        .when(pl.col("disease_ids").list.eval(pl.element().is_in(identifiers)).list.any())
        .then(pl.lit("id"))
        .when(pl.any_horizontal(codes))
        .then(pl.lit("code"))
    )
    matched_by = pl.col("matched_by")
    # Tables file one concept under several codes, some of them loosely, so a match by code spreads
    # to the concept's other rows only if all its codes agree.
    has_code = pl.any_horizontal(pl.col("icd9", "icd10").is_not_null())
    by_every_code = has_code.any() & (matched_by.is_not_null() | ~has_code).all()
    shares_concept = (matched_by.is_in(["name", "id"]).any() | by_every_code).over("disease_key")
    return (
        uses.with_columns(matched_by=direct)
        .with_columns(matched_by.fill_null(pl.when(shares_concept).then(pl.lit("same_concept"))))
        .with_columns(
            is_near_miss=matched_by.is_null() & pl.col("disease_name").is_in(near).fill_null(False)
        )
    )


def _matching_names(names: pl.DataFrame, wordings: list[set[str]]) -> tuple[list[str], list[str]]:
    """Names that mean one of the wordings, and names that have one of its two rarest words."""
    qualifiers = set(pl.select(disease_words(pl.lit(QUALIFIERS))).item())
    counts = dict(names["words"].explode().value_counts().iter_rows())
    telling: set[str] = set()
    for words in wordings:
        found = [word for word in words - qualifiers - VAGUE_WORDS if word in counts and word[2:]]
        telling.update(sorted(found, key=lambda word: (counts[word], word))[:2])
    named = [(name, set(words)) for name, words in names.iter_rows()]
    return (
        [
            name
            for name, words in named
            if any(own <= words <= own | qualifiers for own in wordings)
        ],
        [name for name, words in named if words & telling],
    )
