"""Drug names reduced to keys, so that spellings and salts of one drug meet."""

import polars as pl

ACID_SALTS = (
    "hydrochloride|dihydrochloride|monohydrochloride|hcl|hydrobromide|hbr|mesylate|mesilate|"
    "dimesylate|besylate|besilate|tosylate|tosilate|maleate|malate|tartrate|bitartrate|citrate|"
    "fumarate|hemifumarate|oxalate|pamoate|embonate|napsylate|hyclate|bisulfate|xinafoate"
)
# Counter-ions and waters of crystallisation never make a different drug.
SALTS = (
    f"{ACID_SALTS}|"
    "sodium|disodium|potassium|dipotassium|calcium|magnesium|tromethamine|meglumine|"
    "anhydrous|monohydrate|dihydrate|trihydrate|hemihydrate"
)
# These may be a salt, an ester or a drug of its own, so tables that tell them apart are believed.
SALTS_OR_ESTERS = (
    "acetate|sulfate|sulphate|phosphate|succinate|propionate|dipropionate|valerate|butyrate|"
    "furoate|acetonide|palmitate|decanoate|enanthate|cypionate|benzoate|lactate|gluconate|"
    "nitrate|chloride|bromide|iodide|carbonate|stearate|axetil|proxetil|medoxomil|cilexetil|"
    "etexilate"
)
# What is left of a name such as "ferrous fumarate" or "adenosine phosphate" is not that drug.
NOT_A_PARENT = (
    "zinc|iron|ferrous|ferric|copper|cupric|silver|"
    "gold|aluminium|aluminum|ammonium|barium|bismuth|gallium|lanthanum|manganese|strontium|"
    "chromium|chromic|selenium|stannous|mercuric|thallous|radium|hydrogen|choline|"
    "(mono|di|tri)?(methyl|ethyl|propyl|butyl|amyl|benzyl)|diroximel|"
    "adenosine|inosine|uridine|pyridoxal|creatine|dextran|cellulose|glucose|glycerol|"
    "antimony|estrone|prasterone|cholesterol|sulfur|edetate|pentetate|bicarbonate|fluoride|hydroxide|"
    f"{SALTS}|{SALTS_OR_ESTERS}"
)
ACID_SALT_SUFFIX = f"( ({ACID_SALTS}))+$"
SALT_SUFFIX = f"( ({SALTS}))+$"
# SQL reads these two patterns from the table `study.salts`.
SALT_OR_ESTER_SUFFIX = f"( ({SALTS}|{SALTS_OR_ESTERS}))+$"
NO_DRUG_ALONE = f"^(({NOT_A_PARENT}) ?)+$"


def plain_words(text: pl.Expr) -> pl.Expr:
    """Lower-case words, one space apart, without accents or punctuation."""
    return (
        text.str.normalize("NFKD")
        .str.replace_all(r"\p{M}", "")
        .str.to_lowercase()
        .str.replace_many(["(+)", "(-)"], [" plus ", " minus "])
        .str.replace_all(r"[^\p{L}\p{N}]+", " ")
        .str.strip_chars()
    )


def with_name_keys(table: pl.DataFrame, column: str) -> pl.DataFrame:
    """Add `name_key`, which ignores salts, and `parent_key`, which ignores esters too.

    The parent of an acid is its anion, so that valproic acid meets valproate.
    """
    return (
        table.with_columns(name_key=plain_words(pl.col(column)))
        .with_columns(name_key=without_suffix(pl.col("name_key"), SALT_SUFFIX))
        .with_columns(parent_key=without_suffix(pl.col("name_key"), SALT_OR_ESTER_SUFFIX))
        .with_columns(pl.col("parent_key").str.replace("ic acid$", "ate"))
        .with_columns(_closed_up(pl.col("name_key", "parent_key")).replace("", None))
    )


def without_suffix(words: pl.Expr, suffix: str) -> pl.Expr:
    """Strip a salt from lower-case words, unless it is the drug, as in calcium acetate."""
    parent = words.str.replace(suffix, "")
    return pl.when(parent.str.contains(NO_DRUG_ALONE)).then(words).otherwise(parent)


def _closed_up(words: pl.Expr) -> pl.Expr:
    """Join "ethinyl estradiol" into one word, but keep "1 2" apart from "12"."""
    return words.str.replace_all(r"(\d) (\d)", "${1}_${2}").str.replace_all(" ", "", literal=True)
