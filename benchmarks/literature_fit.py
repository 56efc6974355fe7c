"""Fit the two files of weights that ship with the literature ranking, and overwrite them.

The direction classifier learns from BC5CDR's training relations, DrugCentral's uses and a few
written sentences. The score learns from the same relations, and from the uses in repoDB and MEDI
that DrugCentral lacks.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks import literature_labels as labels
from benchmarks.literature_labels import PAIR
from benchmarks.literature_sentences import written_examples
from benchmarks.literature_study import DATA, abstract_files, print_table, write_study
from reindicate.evidence.literature import scores, stated
from reindicate.evidence.literature.direction import classifier, pair_directions
from reindicate.evidence.literature.direction.statements import find_statements
from reindicate.evidence.literature.profiles import Profiler, sample
from reindicate.evidence.literature.rankings import compare
from reindicate.evidence.literature.topics import train_topics
from reindicate.warehouse import connect
from reindicate.warehouse.results import Run
from reindicate_flows.literature import prepare_corpus

SEED = 0
N_FOLDS = 3
TREATS, CAUSES, NEITHER = range(3)
LABELS = {"treats": TREATS, "causes": CAUSES, "neither": NEITHER}
IS_WRITTEN = pl.col("says").is_not_null()
# Pairs that any abstract words like this are taken as harms too, in all of their sentences.
PLAIN_HARMS = (
    "drug first, path: induce DISEASE",
    "disease first, path: induce by DRUG",
    "disease first, path: caused by DRUG",
)
# So are the items of a trial's list of side effects. BC5CDR has few such lists.
SIDE_EFFECTS = (
    r"(?i)adverse (drug )?(effect|event|reaction|experience)|side.effect"
    r"|toxicit(y|ies) (was|were|includ)"
)
IN_LIST = (
    "disease here: after cue side effect",
    "disease here: close before cue side effect",
    "disease here: close after cue event",
    "disease here: close before cue event",
)
MIN_STATEMENTS_PER_FEATURE = 6
MIN_WEIGHT = 0.015
CLASS_WEIGHTS = {TREATS: 3300, CAUSES: 5000, NEITHER: 2800}
WRITTEN_WEIGHT = 1.5
UNLABELLED_SHARE = 0.2
# A known harm counts as this many pairs of which nothing is known.
HARM_WEIGHT = 60


def is_in(rows, table, on=PAIR):
    return pl.lit(
        rows.select(pl.struct(on).is_in(table.select(on).to_struct().implode())).to_series()
    )


def label_statements(statements, sources):
    """The statements' rows with `label`, which is null for those that may not be fitted to."""
    rows = statements.rows.join(sources, on="doc_id", how="left", maintain_order="left")
    training, pmid = labels.harms("Training"), pl.col("pmid")
    bc5cdr = pl.read_ndjson(DATA / "text/bc5cdr/abstracts.jsonl.gz")["pmid"]
    is_training = pmid.is_in(training["pmid"].implode()).fill_null(False)
    is_held_out = pmid.is_in(bc5cdr.implode()).fill_null(False) & ~is_training
    is_harm = is_in(rows, training)
    is_use = is_in(rows, labels.uses(labels.DRUGCENTRAL, loosest="narrower"))
    is_tuned_on = pl.lit(pl.Series(labels.is_tuned_on(rows["disease_id"])))
    is_other_use = is_in(rows, labels.uses(*labels.OTHER_USES, loosest="narrower")) & is_tuned_on

    def has(numbering, *features):
        cells = statements.features[numbering].filter(pl.col("feature").is_in(features))
        return pl.col(numbering).is_in(cells["number"].implode())

    is_plain, is_sentence = has("row", *PLAIN_HARMS), pl.col("sentence").is_not_null()
    is_listed = (
        pl.col("sentence").str.contains(SIDE_EFFECTS)
        & has("row", *IN_LIST)
        & ~has("row", "disease here: close after cue negation")
        & ~has("disease_subject", "disease first named: 0")
    )
    is_inferred = is_sentence & (is_listed | (is_plain & ~is_held_out).any().over(PAIR))
    is_drawn = pl.Series(np.random.default_rng(SEED).random(len(rows)) < UNLABELLED_SHARE)
    says_harm = (
        is_plain.any().over("doc_id", *PAIR)
        | (is_harm & is_sentence)
        | (is_inferred & ~is_training & ~is_other_use)
    )
    return rows.with_columns(
        fold=labels.id_hash(rows["disease_id"]) // 2 % N_FOLDS,
        label=pl.when(IS_WRITTEN)
        .then(pl.col("says").replace_strict(LABELS, default=None))
        .when(is_held_out)
        .then(None)
        .when(is_in(rows, training, ["pmid", *PAIR]).fill_null(False) | (says_harm & ~is_use))
        .then(CAUSES)
        .when(is_use & is_tuned_on)
        .then(TREATS)
        .when(~is_use & ~is_harm & (is_training | (is_tuned_on & is_drawn)))
        .then(NEITHER),
    )


def fit_directions(statements, rows):
    """The weights from all folds, and every statement as read by weights from the other folds."""
    features = pl.concat(cells["feature"] for cells in statements.features.values()).unique().sort()
    matrices = classifier.feature_matrices(statements, features)

    def fit(is_chosen):
        chosen = rows.with_row_index("statement").filter(is_chosen | IS_WRITTEN).drop_nulls("label")
        design = sum(matrix[row[chosen["statement"]]] for matrix, row in matrices)
        kept = np.flatnonzero((design > 0).sum(axis=0) >= MIN_STATEMENTS_PER_FEATURE)
        # No pair, however much is written of it, may outweigh the rest, and nor may a class.
        weight = pl.len().over(*PAIR, "label") ** -0.5
        total = pl.col("label").replace_strict(CLASS_WEIGHTS)
        weight = chosen.with_columns(weight=weight).select(
            pl.when(IS_WRITTEN)
            .then(WRITTEN_WEIGHT)
            .otherwise(total * pl.col("weight") / pl.col("weight").sum().over("label"))
        )
        model = LogisticRegression(C=0.1, max_iter=300)
        model.fit(design[:, kept], chosen["label"], sample_weight=weight.to_series())
        odds = np.column_stack([model.intercept_, model.coef_])
        return (
            pl.DataFrame(odds[:NEITHER] - odds[NEITHER], classifier.DIRECTIONS, orient="col")
            .select(
                pl.Series("feature", [classifier.INTERCEPT, *features[kept]]), pl.all().round(3)
            )
            .filter(pl.max_horizontal(pl.col(classifier.DIRECTIONS).abs()) >= MIN_WEIGHT)
        )

    unseen = (
        classifier.classify(statements, fit(pl.col("fold") != fold)).filter(rows["fold"] == fold)
        for fold in range(N_FOLDS)
    )
    return fit(pl.lit(True)), pl.concat(unseen)


def cross_validated(read):
    """Figures to tune by, from the labels that may be tuned on."""
    pairs = pair_directions(read)
    listed = labels.uses(labels.DRUGCENTRAL, *labels.OTHER_USES, loosest="narrower")
    uses = pairs.filter(is_in(pairs, listed), labels.is_tuned_on(pairs["disease_id"]))
    harms = pairs.filter(is_in(pairs, labels.harms("Training")), ~is_in(pairs, listed))
    return {
        "AUC": roc_auc_score([1] * len(uses) + [0] * len(harms), [*uses["lean"], *harms["lean"]]),
        **{
            f"{name} read as {direction}": (each["direction"] == direction).mean()
            for name, each in (("uses", uses), ("harms", harms))
            for direction in classifier.DIRECTIONS
        },
    }


def fit_scores(corpus, settings, read):
    """A logistic regression within diseases, of uses that the run was not told of on the rest."""
    topics = train_topics(corpus.counts, settings.topics[0], settings.iterations, SEED)
    compared = compare(
        Profiler(corpus, topics.shares), settings, sample, np.random.default_rng(SEED)
    )
    drugs, diseases = compared.drugs[compared.is_ingredient], compared.diseases
    closeness = compared.closeness("combined")[compared.is_ingredient]
    signals = stated.weigh_statements(read, corpus, drugs, diseases, closeness).signals
    signals = {scores.CLOSENESS: closeness, **signals}
    ids = corpus.profiles["id"]
    cells = (
        ids[drugs.rows]
        .to_frame("drug_id")
        .join(ids[diseases.rows].to_frame("disease_id"), how="cross", maintain_order="left_right")
    )

    def flags(table):
        return pl.select(is_in(cells, table)).to_numpy().reshape(len(drugs.rows), -1)

    is_told = corpus.uses[drugs.rows][:, diseases.rows].toarray() > 0
    is_listed = flags(labels.uses(*labels.OTHER_USES, loosest="narrower"))
    is_tuned_on = labels.is_tuned_on(ids[diseases.rows])
    is_harm = flags(labels.harms("Training")) & ~is_told
    is_use = is_listed & ~is_told & ~is_harm & is_tuned_on
    is_harm &= ~(is_listed & is_tuned_on)
    fitted = is_harm | (is_use.any(axis=0) & ~is_told)
    design = np.column_stack([(each - each.mean(axis=0))[fitted] for each in signals.values()])
    model = LogisticRegression(solver="newton-cholesky")
    model.fit(design, is_use[fitted], sample_weight=np.where(is_harm, HARM_WEIGHT, 1)[fitted])
    return pl.DataFrame({"signal": list(signals), "weight": model.coef_[0].round(3)})


def main(root):
    folder, study = write_study(root, abstract_files(small=False), diseases=[])
    corpus, _ = prepare_corpus(Run(folder, study, "literature"), study.literature, {})
    with connect(folder) as connection:
        batches = list(stated.abstract_batches(connection, corpus))
        pmids = connection.sql("select record as doc_id, pmid from literature.documents").pl()
    written, written_mentions = written_examples()
    batches.append((written.select("doc_id", "text"), written_mentions))
    documents, mentions = (pl.concat(parts) for parts in zip(*batches, strict=True))
    drug_ids = pl.concat([stated.drug_ids(corpus), written_mentions["concept_id"].unique()])
    statements = find_statements(documents, mentions, drug_ids)
    rows = label_statements(statements, pl.concat([pmids, written.drop("text")], how="diagonal"))
    print_table(rows["label"].value_counts().sort("label").to_dicts())
    directions, read = fit_directions(statements, rows)
    print_table([cross_validated(read)])
    directions.write_csv(classifier.WEIGHTS_FILE)
    weights = fit_scores(corpus, study.literature, read)
    weights.write_csv(scores.WEIGHTS_FILE)
    print_table(weights.to_dicts())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keep the study, so that a rerun is quicker")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().folder or Path(scratch))
