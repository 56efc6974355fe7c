"""Training and testing on the labelled pairs, and scoring every pair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from reindicate.errors import ReindicateError
from reindicate.evidence.offlabel.classifiers import (
    CLASSIFIERS,
    Classifier,
    Labels,
    Scores,
    fit_platt,
)
from reindicate.evidence.offlabel.labelled_pairs import (
    N_FOLDS,
    Indices,
    LabelledPairs,
    draw_labelled_pairs,
)
from reindicate.evidence.offlabel.prior_features import (
    Matrix,
    PairFlags,
    PriorKnowledge,
    count_others,
    prior_features,
)
from reindicate.runners import run_in_threads

MIN_USES = 10
LOOKS_LIKE_USE_FROM = 0.8
_PAIRS_AT_ONCE = 100_000


class Setup(NamedTuple):
    classifier: str
    features: tuple[str, ...]
    tested_fold: int
    hidden_folds: tuple[int, ...] = ()
    """Further folds that are neither trained on nor known."""
    skipped: tuple[int, ...] = ()
    """The positions of labelled pairs to leave out."""


@dataclass(frozen=True)
class Fit:
    model: Classifier
    n_train: int
    scores: Scores
    is_use: Labels
    tested: Indices
    """The labelled pairs that `scores` and `is_use` describe, by position."""


class Learner:
    def __init__(self, empirical: dict[str, Matrix], knowledge: PriorKnowledge, seed: int) -> None:
        self._empirical = empirical
        self._knowledge = knowledge
        self._fits: dict[Setup, Fit] = {}
        self._priors: dict[frozenset[int], dict[str, Matrix]] = {}
        n_drugs, n_indications = empirical["n_comentioned"].shape
        self._in_data = np.s_[:n_drugs, :n_indications]
        uses = knowledge.known[self._in_data]
        self.n_uses = int(uses.sum())
        if self.n_uses < MIN_USES:
            raise ReindicateError(
                f"only {self.n_uses} known uses have both their drug and their indication in the "
                f"data, and learning needs {MIN_USES}; check that offlabel.known_uses and the data "
                "name drugs and conditions alike (claims are matched by ICD code or concept id)"
            )
        # A drug or indication with one use is in the grid only because of that use, so its
        # empty priors give the answer away. No pair that could be a finding has them.
        has_others = _has_other_uses(knowledge.known)[self._in_data]
        self.has_priors = bool((uses & has_others).sum() >= max(self.n_uses / 2, 5 * MIN_USES))
        fair = has_others if self.has_priors else np.ones_like(uses)
        self.labelled = draw_labelled_pairs(
            uses & fair,
            not_negative=uses | knowledge.reference[self._in_data],
            drug_patients=empirical["n_drug_patients"][:, 0].astype(np.int64),
            indication_patients=empirical["n_indication_patients"][0].astype(np.int64),
            seed=seed,
        )
        if (~self.labelled.is_use).sum() < MIN_USES:
            raise ReindicateError(
                "nearly every pair of drug and indication is a known use, which leaves nothing to "
                "learn from; give offlabel.known_uses a table that covers more drugs"
            )

    def fit(self, setups: Sequence[Setup]) -> list[Fit]:
        """Train on the other folds. The tested fold's pairs are removed from every table."""
        new = [setup for setup in dict.fromkeys(setups) if setup not in self._fits]
        for setup in new:
            self._priors_without(frozenset([setup.tested_fold, *setup.hidden_folds]))
        self._fits |= zip(new, run_in_threads(Learner._fit, self, new), strict=True)
        return [self._fits[setup] for setup in setups]

    def probabilities(self, classifier: str, features: tuple[str, ...]) -> Matrix:
        """Each pair's probability of use, from a model that never saw the pair's own label."""
        is_trusted = ~self.looks_like_use(features)
        skipped = tuple(np.flatnonzero(~is_trusted).tolist())
        folds, platt = self._cross_fit(Setup(classifier, features, 0, skipped=skipped))
        matrices = self._empirical | {
            name: values[self._in_data].copy()
            for name, values in prior_features(self._knowledge)
            if name in features
        }
        shape = matrices[features[0]].shape

        def rows(drugs: Indices, indications: Indices) -> Matrix:
            return np.column_stack([matrices[name][drugs, indications] for name in features])

        def score_from(model: Classifier, first: int) -> Scores:
            pairs = np.arange(first, min(first + _PAIRS_AT_ONCE, shape[0] * shape[1]))
            with threadpool_limits(1, "openmp"):
                return model.score(rows(*np.divmod(pairs, shape[1])))

        labelled = self.labelled
        own_rows = rows(labelled.drugs, labelled.indications)
        model = CLASSIFIERS[classifier](own_rows[is_trusted], labelled.is_use[is_trusted], features)
        firsts = range(0, shape[0] * shape[1], _PAIRS_AT_ONCE)
        scores = np.concatenate(list(run_in_threads(score_from, model, firsts))).reshape(shape)
        # A real off-label use may have been drawn as a negative, and must not be learnt as one.
        for fold, fit in enumerate(folds):
            own = labelled.fold == fold
            scores[labelled.drugs[own], labelled.indications[own]] = fit.model.score(own_rows[own])
        return platt(scores).astype(np.float32)

    def looks_like_use(self, features: tuple[str, ...]) -> Labels:
        """Negatives that the data alone show, as clearly as known uses, to be uses.

        Negatives are only pairs that no table lists, so they include the very uses being sought.
        Learning those as negatives would lower the score of every use like them. They are still
        tested on.
        """
        empirical = tuple(name for name in features if name in self._empirical)
        folds, platt = self._cross_fit(Setup("boosting", empirical, 0))
        flagged = np.zeros(len(self.labelled), np.bool_)
        for fit in folds:
            flagged[fit.tested] = ~fit.is_use & (platt(fit.scores) >= LOOKS_LIKE_USE_FROM)
        return flagged

    def _cross_fit(self, setup: Setup) -> tuple[list[Fit], Callable[[Scores], Scores]]:
        folds = self.fit([setup._replace(tested_fold=fold) for fold in range(N_FOLDS)])
        scores = np.concatenate([fit.scores for fit in folds])
        return folds, fit_platt(scores, np.concatenate([fit.is_use for fit in folds]))

    def _fit(self, setup: Setup) -> Fit:
        held_out = [setup.tested_fold, *setup.hidden_folds]
        labelled, priors = self.labelled, self._priors[frozenset(held_out)]
        rows = np.column_stack(
            [
                priors[name] if name in priors else _at(self._empirical[name], labelled)
                for name in setup.features
            ]
        )
        is_fair = (priors["n_known_drugs"] > 0) & (priors["n_known_indications"] > 0)
        is_fair |= not self.has_priors
        is_fair[list(setup.skipped)] = False
        train = is_fair & ~np.isin(labelled.fold, held_out)
        test = is_fair & (labelled.fold == setup.tested_fold)
        # Every core has a fit of its own, and OpenMP's limit must be set in each thread.
        with threadpool_limits(1, "openmp"):
            learn = CLASSIFIERS[setup.classifier]
            model = learn(rows[train], labelled.is_use[train], setup.features)
            scores = model.score(rows[test])
        return Fit(model, int(train.sum()), scores, labelled.is_use[test], np.flatnonzero(test))

    def _priors_without(self, folds: frozenset[int]) -> None:
        if folds not in self._priors:
            held_out = self.labelled.where(np.isin(self.labelled.fold, list(folds)))
            knowledge = self._knowledge.without(held_out.as_flags(self._knowledge.known.shape))
            self._priors[folds] = {
                name: _at(values, self.labelled) for name, values in prior_features(knowledge)
            }


def _has_other_uses(known: PairFlags) -> PairFlags:
    return (count_others(known, axis=0) > 0) & (count_others(known, axis=1) > 0)


def _at(matrix: Matrix, labelled: LabelledPairs) -> Matrix:
    return matrix[labelled.drugs, labelled.indications]
