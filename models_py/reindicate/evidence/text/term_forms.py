"""The forms in which a lexicon's terms appear in running text."""

from collections.abc import Sequence

import polars as pl

from reindicate.evidence.text.words import Words
from reindicate.terminology.drug_names import ACID_SALT_SUFFIX, without_suffix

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
    hydrochloride|sulfate|acetate|maleate|propionate|retinal|tumor site|birth weight
"""
# Each rule rewrites a folded term into another way to say it, and later rules see the result.
CHEMICAL_REWRITES = (
    (r"^(\w{3,})ic acid$", ("${1}ate",)),
    (r"^(\w{7,}) compounds$", ("$1",)),
    (r"^ethanol$", ("alcohol",)),
    (r"sulf", ("sulph",)),
)
DISORDER_REWRITES = (
    (r"^drug (toxicity|overdose)$", ("$1",)),
    (r"^(\w+toxicity) syndromes?$", ("$1",)),
    (r"(depress)ive disorders?$", ("${1}ion",)),
    (r"^(anxiety) disorders?$", ("$1",)),
    (r"^mental (disorders?)$", ("psychiatric $1", "psychiatric illness")),
    (r"^(sleep|vision|hearing|gait) (?:wake )?disorders?$", ("$1 disturbance",)),
    (r"^(hiv) infections?$", ("human immunodeficiency virus infection",)),
    (r"^bone (fracture)s?$", ("$1",)),
    (r"\b(?:neoplasms?|cancers?)\b", ("cancer", "tumor", "carcinoma", "malignancy")),
    (r"\b(tum|behavi|lab|col)or", ("${1}our",)),
    (r"\bkidney\b", ("renal",)),
    (r"\brenal\b", ("kidney",)),
    (r"\bliver\b", ("hepatic",)),
    (r"\bhepatic\b", ("liver",)),
    (r"\bheart\b", ("cardiac", "myocardial")),
    (r"\blung\b", ("pulmonary",)),
    (r"\bstomach\b", ("gastric",)),
    (r"\bbrain\b", ("cerebral",)),
    (r"^nervous system diseases?$", ("neuropathy",)),
    (r"\bnervous system\b", ("neurologic", "neurological")),
    (r"\bhemorrhage\b", ("bleeding",)),
    (
        r"^(kidney|renal|liver|hepatic|heart|cardiac|myocardial|lung|pulmonary|brain|cerebral|"
        r"neurologic|neurological|cardiovascular|muscular|cognition|cognitive|memory) "
        r"(?:disease|disorder)s?$",
        ("$1 damage", "$1 dysfunction", "$1 impairment", "$1 toxicity", "$1 injury", "$1 deficit"),
    ),
    (r" (?:disease|disorder)s?$", (" disease", " disorder")),
    (r"^(?:kidney|renal) diseases?$", ("nephropathy", "nephrotoxicity")),
    (r"^drug induced (liver injury)$", ("hepatotoxicity", "$1", "liver damage", "liver toxicity")),
    (r"^peripheral nervous system diseases?$", ("peripheral neuropathy",)),
    (r"^(\w+) (impairment)$", ("impaired $1", "impaired $1 function")),
    (r"(\w{3}toxic)ity$", ("$1",)),
    (r"^(diabet)es mellitus$", ("${1}es", "${1}ic")),
    (r"(diabetes) mellitus", ("$1",)),
    (r"(\w{2}(?:em|ur|pen|phren|ton|kinet|oles))ia$", ("${1}ic",)),
    (r"(\w{3})tension$", ("${1}tensive",)),
    (r"(\w{3})osis$", ("${1}otic",)),
    (r"(\w{3})epsy$", ("${1}eptic",)),
    (r"(\w{3})itis$", ("${1}itic",)),
    (r"(\w{3})ma$", ("${1}matic",)),
)
NUMBER = (
    (r"([a-z]{2}[^aeiou])ies$", "${1}y"),
    (r"([a-z]{2}(?:ss|x|sh|ch))es$", "$1"),
    (r"([a-z]{2}[^sui ])s$", "$1"),
    (r"([a-z]{2}[^aeiou ])y$", "${1}ies"),
    (r"([a-z]{2}s)is$", "${1}es"),
    (r"([a-z]{2}(?:ss|us|x|sh|ch))$", "${1}es"),
    (r"([a-z]{2}[^sxy\d ])$", "${1}s"),
)
LONGEST_ACRONYM = 5
TERMS_AT_ONCE = 50_000


def term_forms(terms: pl.DataFrame) -> pl.DataFrame:
    """One row per folded form and the concept that it means.

    A form goes to a term as listed before a rewritten one, to the earlier lexicon, and to a
    concept's name before a synonym. Concepts that still tie, as the ingredients of one brand do,
    all keep it. `capitals` and `punctuation` say how a text must write the form.
    """
    listed = _fold(pl.concat([terms, _uninverted(terms)])).with_columns(distance=0)
    plain = listed.filter(pl.col("capitals") == 0)
    reworded = pl.concat(
        [
            _reworded(plain.filter(group="disorder"), DISORDER_REWRITES),
            _reworded(plain.filter(group="chemical"), CHEMICAL_REWRITES),
            _without_salts(plain.filter(group="chemical")),
        ]
    )
    acronyms = listed.filter(pl.col("capitals") > 2, pl.col("group") != "gene")
    forms = pl.concat(
        [
            listed,
            reworded,
            _other_number(pl.concat([plain, reworded])),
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


def _uninverted(terms: pl.DataFrame) -> pl.DataFrame:
    """ "Failure, Heart" as people write it."""
    inverted = terms.filter(pl.col("term").str.contains(r"^[^,()]+(, [^,()]+){1,2}$"))
    return inverted.with_columns(pl.col("term").str.split(", ").list.reverse().list.join(" "))


def _reworded(listed: pl.DataFrame, rules: Sequence[tuple[str, Sequence[str]]]) -> pl.DataFrame:
    forms = listed
    for pattern, replacements in rules:
        matching = forms.filter(pl.col("form").str.contains(pattern))
        forms = pl.concat([forms, *(_rewrite(matching, pattern, new, 1) for new in replacements)])
    return forms.slice(len(listed))


def _without_salts(forms: pl.DataFrame) -> pl.DataFrame:
    """Metals stay, as in "dietary calcium", and what is left must be one long word."""
    parent = without_suffix(pl.col("form"), ACID_SALT_SUFFIX)
    salts = forms.filter(parent != pl.col("form"), parent.str.contains(r"^\w{7,}$"))
    return salts.with_columns(form=parent, distance=pl.col("distance") + 1)


def _other_number(forms: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(
        _rewrite(forms.filter(pl.col("form").str.contains(pattern)), pattern, replacement, 2)
        for pattern, replacement in NUMBER
    )


def _rewrite(forms: pl.DataFrame, pattern: str, replacement: str, distance: int) -> pl.DataFrame:
    return forms.with_columns(
        pl.col("form").str.replace(pattern, replacement), pl.col("distance") + distance
    )
