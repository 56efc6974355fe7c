"""Give each trial the propensities of its own network, and `logistic`'s outcome model."""

from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.propensity.cohorts import NOT_AT_RISK, Cohorts, Trial
from reindicate.propensity.logistic import Logistic
from reindicate.runners import Progress, Runner
from reindicate.study import Study

if TYPE_CHECKING:
    from reindicate.propensity.lstm_per_drug.training import PerDrugFit


class LstmPerDrug(Logistic):
    reads_refills = True
    is_refined_by_trial = False

    @classmethod
    def fit(cls, cohorts: Cohorts, study: Study, progress: Progress, runner: Runner) -> Self:
        model = super().fit(cohorts, study, progress, runner)
        if study.protocol.redraws_comparators:
            return model
        is_primary = study.analysis.propensity[0] == "lstm_per_drug"
        trials = [trial for trial in cohorts.trials if trial.role != "challenge" or is_primary]
        fits = []
        for fit in runner(_fit_trial, (cohorts, study, 0), trials):
            fits.append(fit)
            progress(len(fits) / len(trials))
        return model._with_fits(cohorts, list(zip(trials, fits, strict=True)))

    def for_redraw(
        self, cohorts: Cohorts, study: Study, trial: Trial, members: Array, redraw: int
    ) -> Self:
        return self._with_fits(cohorts, [(trial, _fit_trial((cohorts, study, redraw), trial))])

    def _with_fits(self, cohorts: Cohorts, fits: "list[tuple[Trial, PerDrugFit | None]]") -> Self:
        """A drug that has several trials shows the attention of the first."""
        model = replace(self, member_logits=np.zeros(len(cohorts.member_rows), np.float32))
        for trial, fit in reversed(fits):
            if fit is None:
                continue
            if model.attention_share.ndim < 3:
                n_streams, n_columns = fit.attention.share.shape
                shape = (n_streams, len(cohorts.exposures), n_columns)
                model = replace(
                    model,
                    attention_share=np.zeros(shape, np.float32),
                    attention_people=np.zeros(shape, np.int32),
                )
            model.member_logits[trial.members] = fit.logit
            model.attention_share[:, trial.exposure.exposure_id] = fit.attention.share
            model.attention_people[:, trial.exposure.exposure_id] = fit.attention.n_people
        return model


def _fit_trial(shared: tuple[Cohorts, Study, int], trial: Trial) -> "PerDrugFit | None":
    """Train on the members at risk of some outcome. Gives None if that leaves an arm empty."""
    # Importing torch takes seconds, which the other models need not pay.
    from reindicate.propensity.lstm_per_drug.training import Members, fit_per_drug

    cohorts, study, redraw = shared
    if cohorts.histories_with_refills is None:
        raise TypeError("lstm_per_drug reads every fill: give load_cohorts the study")
    rows = cohorts.member_rows[trial.members]
    is_at_risk = (cohorts.event_day[rows, : len(cohorts.outcomes)] != NOT_AT_RISK).any(axis=1)
    rows, is_user = rows[is_at_risk], cohorts.member_is_user[trial.members][is_at_risk]
    if not 0 < is_user.sum() < len(rows):
        return None
    members = Members(
        cohorts.baseline,
        cohorts.histories_with_refills,
        rows,
        cohorts.person[rows],
        is_user,
        trial.exposure.ingredient_covariates,
    )
    seed = (study.analysis.seed, redraw, *trial.exposure.drug_id.encode())
    fit = fit_per_drug(members, seed, study.analysis.device)
    logit = np.zeros(len(is_at_risk), np.float32)
    logit[is_at_risk] = fit.logit
    return replace(fit, logit=logit)
