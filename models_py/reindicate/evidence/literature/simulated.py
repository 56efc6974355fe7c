"""A small simulated corpus, so that the literature methods can be tried offline."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from reindicate.study.folder import SIMULATION_MARKER

ABSTRACTS_PER_DRUG = 40
ABSTRACTS_PER_CONDITION = 80
GROUPS = ("gene", "gene", "gene", "physiology", "physiology", "anatomy")
SYLLABLES = ("ka", "lo", "mi", "nu", "pe", "ra", "si", "tu", "va", "zo")
ENDINGS = {"gene": " kinase", "physiology": " tone", "anatomy": " plexus"}
SENTENCES = (
    "We measured {} together with {}.",
    "Changes in {} came before those in {}.",
    "The response of {} was compared with {}.",
    "Samples showed more {} and less {}.",
)


def write_simulated_literature(
    directory: Path,
    drugs: pl.DataFrame,
    conditions: pl.DataFrame,
    disease: str,
    helpful: Sequence[str],
    seed: int = 0,
) -> dict[str, Any]:
    """Write abstracts and a lexicon, and return the `literature` section that names them.

    `drugs` has drug_id, drug_name and indication, and may have atc_code; `conditions` has name.
    Each condition and each drug class has invented mechanisms. A drug's abstracts speak of those
    of its class and indication. Those of a helpful drug also speak of the disease's mechanisms,
    but never name the disease: the link is there only for the methods to find.
    """
    random = np.random.default_rng(seed)
    if "atc_code" not in drugs:
        drugs = drugs.with_columns(atc_code=pl.lit(None, pl.String))
    drugs = drugs.with_columns(
        family="class " + pl.coalesce(pl.col("atc_code").str.head(5), "drug_name")
    )
    names = list(dict.fromkeys([disease, *conditions["name"], *drugs["indication"].drop_nulls()]))
    themes = [*names, *drugs["family"].unique(maintain_order=True)]
    mechanisms = {theme: _mechanisms(number) for number, theme in enumerate(themes)}

    def abstract(title: str, shares: dict[str, float]) -> dict[str, str]:
        weights = np.array(list(shares.values()))
        drawn = random.choice(list(shares), 12, p=weights / weights.sum())
        drawn = np.where(random.random(12) < 0.2, random.choice(themes, 12), drawn)
        terms = [mechanisms[theme][random.integers(len(GROUPS))] for theme in drawn]
        sentences = random.choice(SENTENCES, len(terms) // 2)
        return {"title": f"{title} (simulated).", "abstract": " ".join(sentences).format(*terms)}

    records = [
        abstract(f"The course of {name}", {name: 1})
        for name in names
        for _ in range(ABSTRACTS_PER_CONDITION)
    ]
    for drug, indication, family in drugs.select("drug_name", "indication", "family").iter_rows():
        shares = {family: 1.0} | ({indication: 1.0} if indication else {})
        shares |= {disease: 0.7} if drug in helpful else {}
        for is_trial in random.random(ABSTRACTS_PER_DRUG) < (0.3 if indication else 0):
            title = f"A trial of {drug} in {indication}" if is_trial else f"The actions of {drug}"
            records.append(abstract(title, shares))

    lexicon = [
        *((f"drug-{number}", name, "chemical") for number, name in enumerate(drugs["drug_name"])),
        *((f"condition-{number}", name, "disorder") for number, name in enumerate(names)),
        *(
            (term.replace(" ", "-"), term, group)
            for terms in mechanisms.values()
            for term, group in zip(terms, GROUPS, strict=True)
        ),
    ]
    directory.mkdir(parents=True, exist_ok=True)
    numbered = pl.DataFrame(records).with_row_index("id", offset=1)
    numbered.with_columns(id=pl.format("simulated:{}", "id")).write_ndjson(
        directory / "abstracts.jsonl"
    )
    pl.DataFrame(lexicon, ["concept_id", "term", "group"], orient="row").write_csv(
        directory / "lexicon.csv"
    )
    drugs.select("drug_name", "atc_code").write_csv(directory / "drugs.csv")
    drugs.select("drug_name", "indication").drop_nulls().write_csv(directory / "indications.csv")
    (directory / SIMULATION_MARKER).write_text(
        "These abstracts are simulated, and say nothing true.\n"
    )
    return {
        "documents": [f"{directory.name}/abstracts.jsonl"],
        "lexicons": [f"{directory.name}/lexicon.csv"],
        "indications": [f"{directory.name}/indications.csv"],
        "drug_tables": [f"{directory.name}/drugs.csv"],
        "diseases": [disease],
        "topics": [min(len(themes), 200)],
        "validation": True,
    }


def _mechanisms(theme: int) -> list[str]:
    numbers = range(theme * len(GROUPS), (theme + 1) * len(GROUPS))
    stems = ("".join(SYLLABLES[int(digit)] for digit in f"{number:03}") for number in numbers)
    return [stem + ENDINGS[group] for stem, group in zip(stems, GROUPS, strict=True)]
