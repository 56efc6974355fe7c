"""Training and testing on the labelled pairs, and scoring every pair."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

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
from reindicate.evidence.offlabel.examples import N_FOLDS, Examples, Indices, draw_examples
from reindicate.evidence.offlabel.prior_features import (
    Matrix,
    PairFlags,
    PriorKnowledge,
    count_others,
    prior_features,
)

MIN_USES = 10
DOUBTFUL_FROM = 0.8
_PAIRS_AT_ONCE = 100_000
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Setup(NamedTuple):
    classifier: str
    features: tuple[str, ...]
    tested_fold: int
    hidden_folds: tuple[int, ...] = ()
    """Further folds that are neither trained on nor known."""
    skipped: tuple[int, ...] = ()
    """Positions of examples to leave out."""


@dataclass(frozen=True)
class Fit:
    model: Classifier
    n_train: int
    scores: Scores
    """Of the tested fold."""
    is_use: Labels
    tested: Indices
    """Positions among the examples."""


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
        # A drug or indication with one use is in the vocabulary only because of that use, so its
        # empty priors give the answer away. No pair that could be a finding has them.
        has_others = _has_other_uses(knowledge.known)[self._in_data]
        self.has_priors = bool((uses & has_others).sum() >= max(self.n_uses / 2, 5 * MIN_USES))
        fair = has_others if self.has_priors else np.ones_like(uses)
        self.examples = draw_examples(
            uses & fair,
            not_negative=uses | knowledge.reference[self._in_data],
            drug_patients=empirical["n_drug_patients"][:, 0].astype(np.int64),
            indication_patients=empirical["n_indication_patients"][0].astype(np.int64),
            seed=seed,
        )
        if (~self.examples.is_use).sum() < MIN_USES:
            raise ReindicateError(
                "nearly every pair of drug and indication is a known use, which leaves nothing to "
                "learn from; give offlabel.known_uses a table that covers more drugs"
            )

    def fit(self, setups: Sequence[Setup]) -> list[Fit]:
        """Train on the other folds. The tested fold's pairs are struck from every table."""
        new = [setup for setup in dict.fromkeys(setups) if setup not in self._fits]
        for setup in new:
            self._priors_without(frozenset([setup.tested_fold, *setup.hidden_folds]))
        self._fits |= zip(new, _in_parallel(self._fit, new), strict=True)
        return [self._fits[setup] for setup in setups]

    def probabilities(self, classifier: str, features: tuple[str, ...]) -> Matrix:
        """For every pair in the data, from a model that never saw the pair's own label."""
        is_trusted = ~self.is_doubtful(features)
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

        def score_from(first: int) -> Scores:
            pairs = np.arange(first, min(first + _PAIRS_AT_ONCE, shape[0] * shape[1]))
            return model.score(rows(*np.divmod(pairs, shape[1])))

        examples = self.examples
        labelled = rows(examples.drugs, examples.indications)
        model = CLASSIFIERS[classifier](labelled[is_trusted], examples.is_use[is_trusted], features)
        firsts = range(0, shape[0] * shape[1], _PAIRS_AT_ONCE)
        scores = np.concatenate(_in_parallel(score_from, firsts)).reshape(shape)
        # A real off-label use may have been drawn as a negative, and must not be learnt as one.
        for fold, fit in enumerate(folds):
            own = examples.fold == fold
            scores[examples.drugs[own], examples.indications[own]] = fit.model.score(labelled[own])
        return platt(scores).astype(np.float32)

    def is_doubtful(self, features: tuple[str, ...]) -> Labels:
        """Negatives that the data alone show, as clearly as known uses, to be uses.

        Negatives are only pairs that no table lists, so they include the very uses being sought.
        Learning those as negatives would hold down every use like them. Tests keep them.
        """
        empirical = tuple(name for name in features if name in self._empirical)
        folds, platt = self._cross_fit(Setup("boosting", empirical, 0))
        doubtful = np.zeros(len(self.examples), np.bool_)
        for fit in folds:
            doubtful[fit.tested] = ~fit.is_use & (platt(fit.scores) >= DOUBTFUL_FROM)
        return doubtful

    def _cross_fit(self, setup: Setup) -> tuple[list[Fit], Callable[[Scores], Scores]]:
        folds = self.fit([setup._replace(tested_fold=fold) for fold in range(N_FOLDS)])
        scores = np.concatenate([fit.scores for fit in folds])
        return folds, fit_platt(scores, np.concatenate([fit.is_use for fit in folds]))

    def _fit(self, setup: Setup) -> Fit:
        held_out = [setup.tested_fold, *setup.hidden_folds]
        examples, priors = self.examples, self._priors[frozenset(held_out)]
        rows = np.column_stack(
            [
                priors[name] if name in priors else _at(self._empirical[name], examples)
                for name in setup.features
            ]
        )
        is_fair = (priors["n_known_drugs"] > 0) & (priors["n_known_indications"] > 0)
        is_fair |= not self.has_priors
        is_fair[list(setup.skipped)] = False
        train = is_fair & ~np.isin(examples.fold, held_out)
        test = is_fair & (examples.fold == setup.tested_fold)
        model = CLASSIFIERS[setup.classifier](rows[train], examples.is_use[train], setup.features)
        return Fit(
            model,
            int(train.sum()),
            model.score(rows[test]),
            examples.is_use[test],
            np.flatnonzero(test),
        )

    def _priors_without(self, folds: frozenset[int]) -> None:
        if folds not in self._priors:
            struck = self.examples.where(np.isin(self.examples.fold, list(folds)))
            knowledge = self._knowledge.without(struck.as_flags(self._knowledge.known.shape))
            self._priors[folds] = {
                name: _at(values, self.examples) for name, values in prior_features(knowledge)
            }


def _has_other_uses(known: PairFlags) -> PairFlags:
    return (count_others(known, axis=0) > 0) & (count_others(known, axis=1) > 0)


def _at(matrix: Matrix, examples: Examples) -> Matrix:
    return matrix[examples.drugs, examples.indications]


def _in_parallel(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """libsvm and the matrix products release the interpreter, so each core takes one item."""
    with (
        threadpool_limits(1),
        # OpenMP keeps its limit for each thread.
        ThreadPoolExecutor(
            min(os.cpu_count() or 1, N_FOLDS), initializer=threadpool_limits, initargs=(1, "openmp")
        ) as threads,
    ):
        return list(threads.map(work, items))
