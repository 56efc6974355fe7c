"""What the trials of every diagnosis group share, and one group as a study of its own."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reindicate.errors import ReindicateError
from reindicate.estimators.arrays import Array, Clusters
from reindicate.propensity import FittedModels
from reindicate.propensity.cohorts import NOT_AT_RISK, Cohorts, Trial
from reindicate.propensity.diagnosis_groups import DiagnosisGroups
from reindicate.propensity.fitting import with_risk_changes
from reindicate.propensity.group_risks import predict_group_risks
from reindicate.propensity.model import PropensityModel
from reindicate.propensity.training_data import TrainingData
from reindicate.protocols.trials.weighting import Contexts, trial_contexts
from reindicate.runners import Runner, run_in_turn
from reindicate.study import Study

# The place of `all` among the outcomes of the cohorts, the models and the study.
ALL = 0
N_BALANCED_GROUPS = 6
MIN_RISK, MAX_RISK = 1e-5, 0.999


@dataclass(frozen=True)
class GroupContexts:
    cohorts: Cohorts
    groups: DiagnosisGroups
    study: Study
    fitted: FittedModels
    predicted: Array
    """Index dates by groups: a rough predicted risk."""

    @classmethod
    def of(cls, cohorts: Cohorts, fitted: FittedModels, study: Study) -> Self:
        groups = groups_of(cohorts)
        others = fitted.models[study.analysis.propensity[0]].log_hazards[ALL + 1 :]
        predicted = predict_group_risks(cohorts, groups, TrainingData.of(cohorts, study), others)
        # In the place of `all`, the models predict the mean risk of the groups.
        mean_risk = predicted.mean(axis=1, dtype=np.float32)
        models = {name: _predicting(model, mean_risk) for name, model in fitted.models.items()}
        return cls(cohorts, groups, study, FittedModels(models), predicted)

    def of_all(self) -> Contexts:
        return trial_contexts(self.cohorts, self.fitted, self.study)

    def for_weights(self, runner: Runner) -> Contexts:
        """With the outcome models of the groups that the choice of drug most confounds.

        Their risk factors are those of many groups, and weights then balance them in full.
        """
        chosen = self._most_confounded()
        cohorts = replace(
            self.cohorts,
            outcomes=[self.groups.names[group] for group in chosen],
            event_day=self.groups.event_day[:, chosen],
            negative_controls=[],
        )
        models = {
            name: _predicting(model, self.predicted[:, chosen].T).with_prognosis(
                cohorts, self.study, runner
            )
            for name, model in self.fitted.models.items()
        }
        return trial_contexts(cohorts, FittedModels(models), self.study)

    def _most_confounded(self) -> Array:
        """By how much their predicted risks differ between drugs, in standard errors."""
        drugs, n_starts = Clusters(self.cohorts.exposure), self.cohorts.n_index_dates
        n_starts = n_starts[n_starts > 0]
        risks = np.array([drugs.totals(each.astype(np.float32)) for each in self.predicted.T])
        risks /= n_starts
        mean = (risks @ n_starts / n_starts.sum()).clip(MIN_RISK, MAX_RISK)
        share_at_risk = (self.groups.event_day != NOT_AT_RISK).mean(axis=0)
        spread = np.square(risks - mean[:, None]) @ n_starts * share_at_risk / (mean * (1 - mean))
        return np.argsort(-spread, kind="stable")[:N_BALANCED_GROUPS]

    def of_group(self, group: int) -> tuple[Cohorts, FittedModels]:
        """The group as the only outcome, with the outcome model that a named one would have."""
        cohorts = group_cohorts(self.cohorts, group)
        models = {}
        for name, model in self.fitted.models.items():
            rough = _predicting(model, self.predicted[:, group])
            refined = rough.with_prognosis(cohorts, self.study, run_in_turn)
            models[name] = with_risk_changes(refined, cohorts, self.study)
        return cohorts, FittedModels(models)


def groups_of(cohorts: Cohorts) -> DiagnosisGroups:
    groups = cohorts.diagnosis_groups
    assert groups, "load_cohorts was given the study"
    return groups


def require_groups(cohorts: Cohorts, study: Study) -> None:
    if cohorts.trials and not groups_of(cohorts).names:
        raise ReindicateError(
            f"study.yml: no diagnosis group has an event in {study.outcomes[ALL].min_events:,} "
            "people; lower that, as in `outcomes: {name: all, min_events: 50}`"
        )


def group_cohorts(cohorts: Cohorts, group: int) -> Cohorts:
    """With the group in the place of `all`, and without the controls that share its codes."""
    groups, event_day = groups_of(cohorts), cohorts.event_day.copy()
    own = event_day[:, ALL] = groups.event_day[:, group]
    overlapping = groups.overlapping_controls[group]
    return replace(
        cohorts,
        trials=[_without_controls(trial, overlapping) for trial in cohorts.trials],
        outcomes=[groups.names[group]],
        event_day=event_day,
        lagged_event_day=np.where(groups.is_within_lag[:, group], NOT_AT_RISK, own)[:, None],
    )


def _predicting(model: PropensityModel, risk: Array) -> PropensityModel:
    """With one or more rows of `risk` in the place of `all`."""
    own = np.log(-np.log1p(-risk.astype(np.float32).clip(MIN_RISK, MAX_RISK)))
    return replace(model, log_hazards=np.vstack([own, model.log_hazards[ALL + 1 :]]))


def _without_controls(trial: Trial, controls: list[int]) -> Trial:
    excluded = [*trial.exposure.excluded_controls, *controls]
    return replace(trial, exposure=replace(trial.exposure, excluded_controls=excluded))
