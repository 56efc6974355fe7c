"""How the ranking does on uses and harms that nothing was fitted or tuned on.

It runs `reindicate literature rank` on the real abstracts, with DrugCentral and DrugBank 4 as the
only drug tables, and reads the published results.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks import literature_labels as labels
from benchmarks.literature_labels import PAIR
from benchmarks.literature_study import DATA, abstract_files, print_table, write_study
from reindicate.evidence.knowledge.layouts import NOT_TREATMENTS
from reindicate.evidence.literature.scores import TOP
from reindicate.terminology.drug_names import with_name_keys

BASELINES = {"co-mentions": "n_shared_abstracts", "popularity": "n_drug_abstracts"}


def held_out_labels():
    def held_out(pairs):
        return pairs.filter(~labels.is_tuned_on(pairs["disease_id"]))

    told, others = labels.uses(labels.DRUGCENTRAL), labels.uses(*labels.OTHER_USES)
    physicians = labels.physician_labelled_uses()
    harms = labels.harms("Development").select(PAIR).unique()
    seen = pl.concat([labels.harms("Training").select(PAIR), told, others, physicians])
    return {
        "unseen uses": held_out(pl.concat([others, physicians]).unique()),
        "of those, PharmacotherapyDB's": held_out(physicians),
        "DrugCentral's uses": held_out(told),
        "harms": harms.join(seen, on=PAIR, how="anti"),
    }


def in_top(column):
    """The chance of a place in the top 15, with ties sharing the places that are left."""
    first = pl.col(column).rank("min", descending=True).over("disease_id").cast(pl.Int64)
    return ((TOP + 1 - first) / pl.len().over("disease_id", column)).clip(0, 1)


def standardised(column):
    values = pl.col(column)
    return ((values - values.mean()) / values.std()).over("disease_id").fill_nan(0)


def show_ranking(rankings, sets):
    pairs = rankings.filter("is_study_disease").with_columns(
        (pl.col("rank") <= TOP).fill_null(False).cast(pl.Float64).alias("top reindicate"),
        (-pl.col("z_score")).alias("z reindicate"),
        *(in_top(column).alias(f"top {name}") for name, column in BASELINES.items()),
        *(standardised(column).alias(f"z {name}") for name, column in BASELINES.items()),
    )
    found = {name: pairs.join(each, on=PAIR) for name, each in sets.items()}
    for name in list(sets)[:2]:
        told = found[name].join(sets["DrugCentral's uses"], on=PAIR, how="anti")
        found[name] = told.filter(~pl.col("is_known_indication"))
    uses, harms = found["unseen uses"], found["harms"]
    is_use = [1] * len(uses) + [0] * len(harms)
    print_table(
        [
            {"In the top 15": method}
            | {
                f"{name} ({len(each)})": each[f"top {method}"].mean()
                for name, each in found.items()
            }
            | {"AUC": roc_auc_score(is_use, [*uses[f"z {method}"], *harms[f"z {method}"]])}
            for method in ("reindicate", *BASELINES)
        ]
    )
    if "direction" in pairs:
        print_table(
            [
                {"Named together": name, "pairs": len(named)}
                | {each: (named["direction"] == each).mean() for each in ("treats", "causes")}
                for name in ("unseen uses", "DrugCentral's uses", "harms")
                for named in [found[name].filter(pl.col("n_shared_abstracts") > 0)]
            ]
        )


def is_medicine(drugs):
    """Whether Every Cure lists the drug as a treatment, by MeSH id or as a product's ingredient."""
    listed = pl.read_csv(DATA / "drugs/everycure_drugs/drug_list.csv.gz", infer_schema=False)
    listed = listed.remove(pl.any_horizontal(pl.col(NOT_TREATMENTS) == "1"))
    ids = listed["alternate_ids"].str.extract_all(r"MESH:\w+").explode().str.strip_prefix("MESH:")
    names = listed.select(pl.concat_str("curie_label", "source_ingredients", separator="|"))
    names = names.to_series().str.to_lowercase().str.extract_all("[^|;]+").explode()
    names = with_name_keys(names.to_frame("name"), "name")["parent_key"]
    by_name = with_name_keys(drugs, "drug_name")["parent_key"].is_in(names.implode())
    return by_name | drugs["drug_id"].is_in(ids.implode())


def show_lists(rankings, summary):
    top, n_diseases = rankings.filter(pl.col("rank") <= TOP), rankings["disease_id"].n_unique()
    commonest, n_lists = top["drug_name"].value_counts(sort=True).row(0)
    others = top.filter(~is_medicine(top))
    with_candidate = rankings.filter("is_candidate")["disease_id"].n_unique()
    figures = {
        "drugs": rankings["drug_id"].n_unique(),
        "diseases": n_diseases,
        f"lists with the commonest drug, {commonest}": n_lists / n_diseases,
        "top rows that are not on Every Cure's list of medicines": len(others) / len(top),
        "diseases with no candidate": 1 - with_candidate / n_diseases,
    }
    if "known uses" in summary:
        figures["uses linked"] = summary["known uses linked to a disease"] / summary["known uses"]
    print_table([{"Measure": name, "Value": value} for name, value in figures.items()])


def main(root, command):
    sets = held_out_labels()
    diseases = pl.concat(sets.values())["disease_id"].unique().sort()
    in_mesh = diseases.filter(diseases.is_in(labels.disease_ids().implode()))
    write_study(root, abstract_files(small=False), diseases=list(in_mesh), resamples=1)
    subprocess.run([command, "literature", "rank", root], check=True, stdout=subprocess.DEVNULL)
    with duckdb.connect(root / "results.duckdb", read_only=True) as results:
        rankings = results.sql("from latest_literature_rankings where level = 'ingredient'").pl()
        summary = results.sql("select measure, value from latest_literature_summary").fetchall()
    show_ranking(rankings, sets)
    show_lists(rankings, dict(summary))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keep the study, so that a rerun is quicker")
    parser.add_argument(
        "--command",
        default=Path(sys.executable).with_name("reindicate"),
        help="another installation's reindicate, to compare with",
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.folder or Path(scratch), arguments.command)
