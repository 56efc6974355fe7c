"""Other ways to write a term: plurals, British spelling and common rewordings.

The rules work on text that `Words` has folded, which has already lost the British "ae" and "oe".
"""

from collections.abc import Sequence

import polars as pl

BRITISH_OUR = "tum|behavi|lab|col"
TO_SINGULAR = (
    (r"([a-z]{2}[^aeiou ])ies", "${1}y"),
    (r"([a-z]{2}(?:ss|x|sh|ch))es", "$1"),
    (r"([a-z]{2}[^sui ])s", "$1"),
)
TO_PLURAL = (
    (r"([a-z]{2}[^aeiou ])y", "${1}ies"),
    (r"([a-z]{2}s)is", "${1}es"),
    (r"([a-z]{2}(?:ss|us|x|sh|ch))", "${1}es"),
    (r"([a-z]{2}[^sxy\d ])", "${1}s"),
)
# Each rule rewrites a term into other ways to say it, and later rules see the result.
DISORDER_REWRITES = (
    (r"^drug (toxicity|overdose)$", ("$1",)),
    (r"^(\w+toxicity) syndromes?$", ("$1",)),
    (r"(depress)ive disorders?$", ("${1}ion",)),
    (r"^(anxiety) disorders?$", ("$1",)),
    (r"^mental (disorders?)$", ("psychiatric $1", "psychiatric illness")),
    (r"^(sleep|vision|hearing|gait) (?:wake )?disorders?$", ("$1 disturbance",)),
    (r"^(hiv) infections?$", ("human immunodeficiency virus infection",)),
    (r"^long qt syndromes?$", ("qt prolongation", "qtc prolongation", "prolonged qt", "long qt")),
    (r"^(qtc?) prolongation$", ("$1 interval prolongation", "prolongation of the $1 interval")),
    (r"^primary (\w+)$", ("idiopathic $1",)),
    (r"^bone (fracture)s?$", ("$1",)),
    (r"\b(?:neoplasms?|cancers?)\b", ("cancer", "tumor", "carcinoma", "malignancy")),
    (rf"\b({BRITISH_OUR})or", ("${1}our",)),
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


def american_singular(folded: pl.Expr) -> pl.Expr:
    """Every word in one spelling, for comparing two names."""
    # Without its final e, "headache" meets what the second rule leaves of "headaches".
    rules = (*TO_SINGULAR, ("(ach)e", "$1"))
    for pattern, replacement in rules:
        folded = folded.str.replace_all(rf"{pattern}\b", replacement)
    return folded.str.replace_all(rf"\b({BRITISH_OUR})our", "${1}or")


def reworded(listed: pl.DataFrame, rules: Sequence[tuple[str, Sequence[str]]]) -> pl.DataFrame:
    """The new forms that the rules make of `form`. Each rule adds 1 to `distance`."""
    forms = listed
    for pattern, replacements in rules:
        matching = forms.filter(pl.col("form").str.contains(pattern))
        if len(matching):
            rewritten = (_rewrite(matching, pattern, new, 1) for new in replacements)
            forms = pl.concat([forms, *rewritten])
    return forms.slice(len(listed))


def other_number(forms: pl.DataFrame) -> pl.DataFrame:
    """Each `form` with its last word in the other number, which adds 2 to `distance`."""
    return pl.concat(
        _rewrite(forms.filter(pl.col("form").str.contains(f"{ending}$")), f"{ending}$", new, 2)
        for ending, new in (*TO_SINGULAR, *TO_PLURAL)
    )


def _rewrite(forms: pl.DataFrame, pattern: str, replacement: str, distance: int) -> pl.DataFrame:
    return forms.with_columns(
        pl.col("form").str.replace(pattern, replacement), pl.col("distance") + distance
    )
