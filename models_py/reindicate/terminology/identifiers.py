"""Identifiers written as `vocabulary:code`, so that codes of two vocabularies never meet."""

import polars as pl

SHAPES = {
    "drugbank": r"^db\d{5}$",
    "umls": r"^c\d{7}$",
    "mesh": r"^[cd](\d{6}|\d{9})$",
}
PREFIXES = {
    "^rxcui:": "rxnorm:",
    "^msh:": "mesh:",
    "^(cui|umls_cui):": "umls:",
    "^(snomedct|snomedct_us|sctid):": "snomed:",
}


def self_describing(code: pl.Expr) -> pl.Expr:
    """The identifier, where a prefix or its shape tells the vocabulary; otherwise null."""
    code = code.str.to_lowercase().str.replace_all(r"\s", "")
    prefixed = code
    for spelling, prefix in PREFIXES.items():
        prefixed = prefixed.str.replace(spelling, prefix)
    return pl.coalesce(
        pl.when(code.str.contains(r"^[a-z_]+:[a-z]{0,3}\d+$")).then(prefixed),
        *(
            pl.when(code.str.contains(shape)).then(f"{vocabulary}:" + code)
            for vocabulary, shape in SHAPES.items()
        ),
    )


def qualified(code: pl.Expr, vocabulary: str | pl.Expr) -> pl.Expr:
    """A bare code is taken to be of `vocabulary`."""
    prefix = pl.lit(vocabulary) if isinstance(vocabulary, str) else vocabulary
    # Spreadsheets and data frames write whole numbers in a column with gaps as 1191.0.
    bare = code.str.to_lowercase().str.replace(r"^(\d+)\.0$", "${1}")
    return pl.coalesce(self_describing(code), prefix + ":" + bare)
