"""Choosing the classifier, and testing each group of features."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

from reindicate.evidence.offlabel.classifiers import CLASSIFIERS
from reindicate.evidence.offlabel.empirical_features import (
    ADDED_EMPIRICAL_FEATURES,
    EMPIRICAL_FEATURES,
)
from reindicate.evidence.offlabel.learning import Fit, Learner, Setup
from reindicate.evidence.offlabel.prior_features import (
    DRUG_DATABASE_FEATURES,
    KNOWN_USE_FEATURES,
    PRIOR_FEATURES,
)
from reindicate.study.offlabel import OffLabel

TEST_FOLD, VALIDATION_FOLD = 0, 1
DATA_ALONE, TABLES_ALONE = "data alone", "tables alone"

FEATURE_SETS = {
    "empirical": EMPIRICAL_FEATURES,
    "known uses": KNOWN_USE_FEATURES,
    "empirical + known uses": (*EMPIRICAL_FEATURES, *KNOWN_USE_FEATURES),
    "empirical + drug database": (*EMPIRICAL_FEATURES, *DRUG_DATABASE_FEATURES),
    "all 24": (*EMPIRICAL_FEATURES, *KNOWN_USE_FEATURES, *DRUG_DATABASE_FEATURES),
    "extended": (*EMPIRICAL_FEATURES, *ADDED_EMPIRICAL_FEATURES, *PRIOR_FEATURES),
}
SETS_WITHOUT_PRIORS = {
    "empirical": EMPIRICAL_FEATURES,
    "extended empirical": (*EMPIRICAL_FEATURES, *ADDED_EMPIRICAL_FEATURES),
}


@dataclass(frozen=True)
class Choice:
    classifier: str
    features: tuple[str, ...]
    table: pl.DataFrame
    """The measures on the test fold, one row per feature set and classifier."""


def choose_and_test(learner: Learner, settings: OffLabel) -> Choice:
    """Choose a classifier on the validation fold, then measure it on the test fold."""
    sets = FEATURE_SETS if learner.has_priors else SETS_WITHOUT_PRIORS
    *_, paper_set, extended_set = sets
    chosen_set = paper_set if settings.features == "paper" else extended_set
    classifier: str = settings.classifier
    if classifier == "auto":
        setups = [
            Setup(name, sets[chosen_set], VALIDATION_FOLD, (TEST_FOLD,)) for name in CLASSIFIERS
        ]
        f1 = [measure(fit)["f1"] or 0 for fit in learner.fit(setups)]
        classifier = setups[int(np.argmax(f1))].classifier

    chosen = chosen_set, classifier
    tested = (
        [(name, each) for name in sets for each in CLASSIFIERS] if settings.ablation else [chosen]
    )
    if learner.has_priors:
        # The tables can reach a high F1 by themselves, whatever the notes or claims hold.
        features = sets[chosen_set]
        sets = sets | {
            DATA_ALONE: tuple(name for name in features if name not in PRIOR_FEATURES),
            TABLES_ALONE: tuple(name for name in features if name in PRIOR_FEATURES),
        }
        tested += [(DATA_ALONE, classifier), (TABLES_ALONE, classifier)]
    fits = learner.fit([Setup(each, sets[name], TEST_FOLD) for name, each in tested])
    rows = [
        {
            "feature_set": name,
            "classifier": each,
            "is_selected": (name, each) == chosen,
            "n_features": len(sets[name]),
            "n_train": fit.n_train,
            "n_test": len(fit.scores),
            **measure(fit),
        }
        for (name, each), fit in zip(tested, fits, strict=True)
    ]
    return Choice(
        classifier, sets[chosen_set], pl.DataFrame(rows).with_row_index("position", offset=1)
    )


def measure(fit: Fit) -> dict[str, float | None]:
    truth, called = fit.is_use, fit.scores > 0
    hits = (truth & called).sum()
    return {
        "precision": _ratio(hits, called.sum()),
        "specificity": _ratio((~truth & ~called).sum(), (~truth).sum()),
        "recall": _ratio(hits, truth.sum()),
        "f1": _ratio(2 * hits, truth.sum() + called.sum()),
        "auc": float(roc_auc_score(truth, fit.scores)) if 0 < truth.mean() < 1 else None,
    }


def _ratio(part: int, whole: int) -> float | None:
    return float(part / whole) if whole else None
