"""The disease matcher: which concept a disease's name or identifier stands for."""

from typing import Literal, get_args

import polars as pl

from reindicate.terminology.identifiers import self_describing
from reindicate.terminology.wording import DISORDER_REWRITES, american_singular, reworded
from reindicate.terminology.words import Words

# From the surest. For the concept "heart failure": its identifier, "Failure, cardiac", "chronic
# heart failure" and "diastolic heart failure".
Match = Literal["id", "name", "qualified", "narrower"]
MATCH = pl.Enum(get_args(Match))

FILLER_WORDS = ["nos", "unspecified", "of", "the", ""]
NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
# Words that a name may add and still mean the same disease. Any other may change the disease, as
# "pulmonary" does in "pulmonary hypertension".
QUALIFIERS = (
    "acute chronic mild moderate severe early advanced recurrent relapsed refractory resistant "
    "essential mellitus pectoris congestive adult treatment therapy adjunct management maintenance "
    "prevention prophylaxis primary secondary slow progression to and syndrome disorder"
)
VAGUE_WORDS = "disease type recurrence symptom sign complication condition"
# "Nausea due to migraine" and "migraine-induced nausea" are forms of nausea, and not of migraine.
CAUSE_AFTER = (
    r" ((associated|related|induced|caused|secondary|due) (with|to|by)"
    r"|with|in|after|from|following|during) .*"
)
CAUSE_BEFORE = r".* (associated|related|induced) "
MAX_NAME_WORDS = 20


class DiseaseMatcher:
    """Matches against `terms`: concept_id and term, where a term may also be an identifier.

    A name that several concepts list goes to the earliest `source`, and then to the concept that
    it `is_name` of, where `terms` has those columns. If concepts still tie, it matches none.
    """

    def __init__(self, terms: pl.DataFrame) -> None:
        source = pl.col("source") if "source" in terms else pl.lit(0)
        is_name = pl.col("is_name") if "is_name" in terms else pl.lit(True)
        term = pl.col("term")
        # Thesauri list some acronyms only beside their meaning: "ALS - Amyotrophic ...".
        acronyms = terms.with_columns(term.str.extract(r"^([A-Z]{2,5}) [-(]")).drop_nulls("term")
        terms = pl.concat([terms, acronyms])
        terms = terms.with_columns(identifier=self_describing(term), order=2 * source + ~is_name)
        self.identifiers = pl.concat(
            [
                terms.select("concept_id", "identifier").drop_nulls(),
                terms.select(pl.col("concept_id").unique()).with_columns(
                    identifier=_identifier(pl.col("concept_id"))
                ),
            ]
        )
        listed = terms.filter(pl.col("identifier").is_null()).select(
            "concept_id",
            "order",
            form=_folded(term),
            distance=0,
            is_acronym=term.str.contains(r"^[A-Z\d]{2,5}$") & ~is_name,
        )
        preference = pl.col("distance") * 2**20 + pl.col("order")
        self._names = (
            pl.concat([listed, reworded(listed, DISORDER_REWRITES)])
            .with_columns(key=_key(_words(pl.col("form"))))
            .filter(pl.col("key") != "", preference == preference.min().over("key"))
            .unique(["key", "concept_id"])
            .filter(pl.len().over("key") == 1)
            .select("concept_id", "key", "is_acronym", own=pl.col("key").str.split(" "))
        )

    def link(self, uses: pl.DataFrame, loosest: Match = "name") -> pl.DataFrame:
        """disease_key, concept_id and matched_by: the surest matches of each disease in `uses`.

        `uses` has disease_key, disease_name and disease_ids.
        """
        uses = uses.select("disease_key", "disease_name", "disease_ids").unique()
        identifiers = pl.concat_list("disease_ids", _identifier(pl.col("disease_name")))
        by_id = (
            uses.select("disease_key", identifier=identifiers)
            .explode("identifier")
            .join(self.identifiers, on="identifier")
            .with_columns(matched_by=pl.lit("id", MATCH))
        )
        by_name = uses.join(self.match_names(uses["disease_name"], loosest), on="disease_name")
        columns = "disease_key", "concept_id", "matched_by"
        matches = pl.concat([by_id.select(columns), by_name.select(columns)])
        return _surest(matches, "disease_key").sort(columns)

    def match_names(self, names: pl.Series, loosest: Match = "name") -> pl.DataFrame:
        """disease_name, concept_id and matched_by. Names that match nothing have no row."""
        named = names.cast(pl.String).unique().drop_nulls().to_frame("disease_name")
        named = named.with_columns(words=_words(_folded(pl.col("disease_name"))))
        steps = {"name": self._same, "qualified": self._qualified, "narrower": self._narrower}
        found = []
        for level, step in steps.items():
            found.append(
                step(named).select("disease_name", "concept_id", matched_by=pl.lit(level, MATCH))
            )
            if level == loosest:
                break
            named = named.join(found[-1], on="disease_name", how="anti")
        return pl.concat(found).unique()

    def _same(self, named: pl.DataFrame) -> pl.DataFrame:
        return named.with_columns(key=_key(pl.col("words"))).join(self._names, on="key")

    def _qualified(self, named: pl.DataFrame) -> pl.DataFrame:
        """The concepts with the most of the name's words, where the rest are qualifiers."""
        n_words = pl.col("own").list.len()
        return (
            named.with_columns(core=_key(_without(pl.col("words"), QUALIFIERS)))
            .join(self._names.with_columns(core=_key(_without(pl.col("own"), QUALIFIERS))), "core")
            .filter(pl.col("own").list.set_difference("words").list.len() == 0)
            .filter(n_words == n_words.max().over("disease_name"))
        )

    def _narrower(self, named: pl.DataFrame) -> pl.DataFrame:
        """The concepts that a run of the name's words stands for, unless a longer run holds it."""
        head = _folded(pl.col("disease_name")).str.replace(CAUSE_AFTER, "")
        named = named.with_columns(words=_words(head.str.replace(CAUSE_BEFORE, "")))
        n_words = pl.col("words").list.len().clip(upper_bound=MAX_NAME_WORDS)
        first, stop = pl.col("first"), pl.col("stop")
        is_specific = _without(pl.col("own"), f"{QUALIFIERS} {VAGUE_WORDS}").list.len() > 0
        runs = (
            named.with_columns(first=pl.int_ranges(0, n_words))
            .explode("first")
            .with_columns(stop=pl.int_ranges(first + 1, n_words + 1))
            .explode("stop")
            .with_columns(key=_key(pl.col("words").list.slice(first, stop - first)))
            .join(self._names.filter(is_specific, ~pl.col("is_acronym")), on="key")
            .sort("disease_name", first, -stop)
        )
        return runs.filter(stop > stop.cum_max().shift(fill_value=0).over("disease_name"))


def disease_words(name: pl.Expr) -> pl.Expr:
    """Sorted singular words, so that "Diabetes Mellitus, Type II" is "type 2 diabetes mellitus"."""
    return _words(_folded(name)).list.unique().list.sort()


def with_disease_keys(uses: pl.DataFrame) -> pl.DataFrame:
    """The UMLS concept where the row, or its name elsewhere, gives one; otherwise the name."""
    ids = pl.col("disease_ids")
    names = uses.select(pl.col("disease_name").unique()).with_columns(
        name_key=disease_words(pl.col("disease_name")).list.join(" ").replace("", None)
    )
    keyed = uses.join(names, on="disease_name", how="left", maintain_order="left").with_columns(
        concept=ids.list.filter(pl.element().str.starts_with("umls:")).list.first()
    )
    concepts = pl.col("concept").drop_nulls()
    concept_of_name = pl.when(concepts.n_unique() == 1).then(concepts.first()).over("name_key")
    return keyed.with_columns(
        disease_key=pl.coalesce(
            "concept",
            pl.when(pl.col("name_key").is_not_null()).then(concept_of_name),
            "name_key",
            ids.list.first(),
            "icd9:" + pl.col("icd9"),
            "icd10:" + pl.col("icd10"),
            "disease_name",
        )
    ).drop("name_key", "concept")


def _identifier(code: pl.Expr) -> pl.Expr:
    """A lexicon's own ids, which tell no vocabulary, are compared as they are written."""
    return pl.coalesce(self_describing(code), code.str.to_lowercase())


def _folded(name: pl.Expr) -> pl.Expr:
    return name.fill_null("").map_batches(
        lambda names: pl.Series(Words(names.to_list()).folded_texts(), dtype=pl.String), pl.String
    )


def _words(folded: pl.Expr) -> pl.Expr:
    word = pl.element()
    words = american_singular(folded).str.split(" ")
    return words.list.eval(word.filter(~word.is_in(FILLER_WORDS)).replace(NUMERALS))


def _key(words: pl.Expr) -> pl.Expr:
    return words.list.unique().list.sort().list.join(" ")


def _without(words: pl.Expr, unwanted: str) -> pl.Expr:
    return words.list.filter(~pl.element().is_in(unwanted.split()))


def _surest(matches: pl.DataFrame, of: str) -> pl.DataFrame:
    level = pl.col("matched_by").to_physical()
    return matches.filter(level == level.min().over(of)).unique()
