"""Which indications of the tables are a given condition, by name, identifier or ICD code."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from reindicate.terminology.diseases import QUALIFIERS, VAGUE_WORDS, DiseaseMatcher, disease_words
from reindicate.terminology.icd import CodeRange, IcdVersion, listed_ranges

ICD_COLUMNS: dict[IcdVersion, str] = {9: "icd9", 10: "icd10"}


@dataclass(frozen=True)
class Condition:
    name: str
    aliases: tuple[str, ...] = ()
    """Other names, or identifiers such as umls:C0010054."""
    icd_ranges: tuple[tuple[int, CodeRange], ...] = ()
    excluded_ranges: tuple[tuple[int, CodeRange], ...] = ()

    @cached_property
    def matcher(self) -> DiseaseMatcher:
        terms = pl.DataFrame({"term": [self.name, *self.aliases]})
        return DiseaseMatcher(terms.with_columns(concept_id=pl.lit(self.name)))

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
    same = condition.matcher.match_names(uses["disease_name"], "qualified")["disease_name"]
    near = _near_misses(uses["disease_name"].unique().drop_nulls(), condition)
    codes = [
        pl.col(column).is_in(
            [code for code in uses[column].drop_nulls().unique() if condition.covers(code, version)]
        )
        for version, column in ICD_COLUMNS.items()
    ]
    identifiers = condition.matcher.identifiers["identifier"].to_list()
    direct = (
        pl.when(pl.col("disease_name").is_in(same.implode()))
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


def _near_misses(names: pl.Series, condition: Condition) -> list[str]:
    """The names that have one of the two rarest words of one of the condition's names."""
    words = pl.select(disease_words(pl.lit(names))).to_series()
    counts = dict(words.explode().value_counts().iter_rows())
    ignored = set(f"{QUALIFIERS} {VAGUE_WORDS}".split())
    own_names = pl.lit(pl.Series([condition.name, *condition.aliases]))
    rarest: set[str] = set()
    for own in pl.select(disease_words(own_names)).to_series().to_list():
        found = [word for word in set(own) - ignored if word in counts and word[2:]]
        rarest.update(sorted(found, key=lambda word: (counts[word], word))[:2])
    return [name for name, own in zip(names, words.to_list(), strict=True) if rarest & set(own)]
