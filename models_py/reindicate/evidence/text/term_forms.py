"""The forms in which a lexicon's terms appear in running text."""

import polars as pl

from reindicate.terminology.drug_names import ACID_SALT_SUFFIX, without_suffix
from reindicate.terminology.wording import DISORDER_REWRITES, other_number, reworded
from reindicate.terminology.words import Words

# Everyday words that lexicons also list, as symbols, brands or very broad concepts.
COMMON_WORDS = """
    a about abate act add advantage age aid aim air all also am an and any are arm as ask at
    bad base be best big blue but by call can care cast cat clock coil control cope damage date
    did do dose drug duration end equal fact fast fat fate fit flash for gap get go had has he her
    him his ice if impact in is it large last lead light line low man march mass max may me men
    met mice min minor mix my new no none nor not now of off old on one or out pace per perform
    plan poor pro rank red rest rise same score see set she simple six so spatial start step sum
    task ten test the this tied to today top two type up us use was we who will with yes
"""
# Terms that name a whole group, and so say nothing of which member is meant.
UNSPECIFIC_TERMS = """
    disease|syndrome|disorder|symptom|sign|finding|complication|condition|injury|lesion|wound|
    recurrence|relapse|progression|disease progression|acute disease|chronic disease|risk|
    body weight|weight|strain|stress|solution|tablet|capsule|element|acid|salt|ion|gas|gel|
    placebo|vehicle|agent|dosage form|water|oil|powder|suspension|drug combination|pharmaceutical|
    drug|poison|ligand|ester|emergency|emergencies|clinical course|signs and symptom|combined|multi|
    hydrochloride|sulfate|acetate|maleate|propionate|retinal|tumor site|birth weight|
    symptoms and sign
"""
CHEMICAL_REWRITES = (
    (r"^(\w{3,})ic acid$", ("${1}ate",)),
    (r"^(\w{7,}) compounds$", ("$1",)),
    (r"^ethanol$", ("alcohol",)),
    (r"^uric acid$", ("urate",)),
    (r"^(methyl|levo)(\w{4,})$", ("$1 $2",)),
    (r"sulf", ("sulph",)),
)
# Lexicons list few formulas.
FORMULAS = {
    "calcium": "Ca2",
    "calcium chloride": "CaCl2",
    "carbon dioxide": "CO2",
    "carbon tetrachloride": "CCl4",
    "glutathione": "GSH",
    "hydrogen peroxide": "H2O2",
    "lithium chloride": "LiCl",
    "magnesium": "Mg2",
    "magnesium sulfate": "MgSO4",
    "nitrous oxide": "N2O",
    "oxygen": "O2",
    "potassium chloride": "KCl",
    "sodium bicarbonate": "NaHCO3",
    "sodium chloride": "NaCl",
}
LONGEST_ACRONYM = 5
TERMS_AT_ONCE = 50_000


def term_forms(terms: pl.DataFrame) -> pl.DataFrame:
    """One row per folded form and the concept that it means.

    A form goes to a term as listed before a rewritten one, to the earlier lexicon, and to a
    concept's name before a synonym. Concepts that still tie, as the ingredients of one brand do,
    all keep it. `capitals` and `punctuation` say how a text must write the form.
    """
    listed = _fold(pl.concat([terms, _uninverted(terms), _formulas(terms)])).with_columns(
        distance=0
    )
    plain = listed.filter(pl.col("capitals") == 0)
    rewordings = pl.concat(
        [
            reworded(plain.filter(group="disorder"), DISORDER_REWRITES),
            reworded(plain.filter(group="chemical"), CHEMICAL_REWRITES),
            _without_salts(plain.filter(group="chemical")),
        ]
    )
    acronyms = listed.filter(pl.col("capitals") > 2, pl.col("group") != "gene")
    forms = pl.concat(
        [
            listed,
            rewordings,
            other_number(pl.concat([plain, rewordings])),
            acronyms.with_columns(pl.col("form") + "s", pl.col("distance") + 1),
        ]
    )
    unspecific = [term.strip() for term in UNSPECIFIC_TERMS.split("|")]
    singular = pl.col("form").str.strip_suffix("s")
    is_common = pl.col("form").is_in(COMMON_WORDS.split()) | singular.is_in(COMMON_WORDS.split())
    is_acronym = (pl.col("capitals") > 1) & (pl.col("distance") == 0)
    # "Depression" is listed as a behaviour, and mostly means the disorder.
    distance = pl.col("distance") + 2 * (pl.col("group") == "physiology")
    rank = distance * 2**20 + pl.col("source") * 2 + ~pl.col("is_name")
    return (
        forms.filter(
            pl.col("form").str.len_chars() > 1,
            pl.col("form").str.contains(r"\p{L}"),
            ~singular.is_in(unspecific),
            ~pl.col("form").is_in(unspecific),
            ~is_common | (is_acronym & (pl.col("group") != "gene")),
        )
        .with_columns(rank=rank, is_common=is_common)
        .filter(pl.col("rank") == pl.col("rank").min().over("form", "capitals"))
        .group_by("form", "capitals", "concept_id", "group")
        .agg(pl.col("punctuation").max(), pl.col("rank", "is_common").first())
        .sort("form", "rank", "concept_id", "group", "capitals")
    )


def _fold(terms: pl.DataFrame) -> pl.DataFrame:
    slices = range(0, len(terms) + 1, TERMS_AT_ONCE)
    folded = pl.concat(_spelling(terms["term"].slice(first, TERMS_AT_ONCE)) for first in slices)
    term, length, capitals = pl.col("term"), pl.col("form").str.len_chars(), pl.col("capitals")
    # Where a whole lexicon is in capitals, they do not mark acronyms.
    is_all_capitals = (term == term.str.to_uppercase()).mean().over("source") > 0.9
    is_symbol = (pl.col("group") == "gene") & ~term.str.contains(r"[\s\d]|[a-z]{4}")
    is_acronym = (capitals > 1) & (
        (length <= 3)
        | is_symbol
        | ((length <= LONGEST_ACRONYM) & ~is_all_capitals & ~term.str.contains(r"[a-z]{3}"))
    )
    return terms.hstack(folded).with_columns(
        capitals=pl.when(is_acronym).then(capitals).when(length <= 2).then(1).otherwise(0)
    )


def _spelling(terms: pl.Series) -> pl.DataFrame:
    words = Words(terms.to_list())
    ends = words.text_starts + terms.str.len_chars().to_numpy()
    return pl.DataFrame(
        {
            "form": pl.Series(words.folded_texts(), dtype=pl.String),
            "capitals": words.count_capitals(words.text_starts, ends),
            "punctuation": words.count_punctuation(words.text_starts, ends),
        }
    )


def _formulas(terms: pl.DataFrame) -> pl.DataFrame:
    name = pl.col("term").str.to_lowercase()
    named = terms.filter("is_name", name.is_in(list(FORMULAS)), group="chemical")
    return named.with_columns(name.replace(FORMULAS), is_name=False)


def _uninverted(terms: pl.DataFrame) -> pl.DataFrame:
    """ "Failure, Heart" as people write it."""
    inverted = terms.filter(pl.col("term").str.contains(r"^[^,()]+(, [^,()]+){1,2}$"))
    return inverted.with_columns(pl.col("term").str.split(", ").list.reverse().list.join(" "))


def _without_salts(forms: pl.DataFrame) -> pl.DataFrame:
    """Metals stay, as in "dietary calcium", and what is left must be one long word."""
    parent = without_suffix(pl.col("form"), ACID_SALT_SUFFIX)
    salts = forms.filter(parent != pl.col("form"), parent.str.contains(r"^\w{7,}$"))
    return salts.with_columns(form=parent, distance=pl.col("distance") + 1)
