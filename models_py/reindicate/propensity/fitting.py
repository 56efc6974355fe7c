"""Fit the models that a study names, and keep them between runs."""

from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from reindicate.propensity.cohorts import Cohorts
from reindicate.propensity.follow_up_risk import risk_changes
from reindicate.propensity.logistic import Logistic
from reindicate.propensity.lstm.model import Lstm
from reindicate.propensity.lstm_per_drug.model import LstmPerDrug
from reindicate.propensity.model import PropensityModel
from reindicate.runners import Progress, Runner, ignore_progress, run_in_threads
from reindicate.study import Study

MODELS: dict[str, type[PropensityModel]] = {
    "lstm": Lstm,
    "logistic": Logistic,
    "lstm_per_drug": LstmPerDrug,
}


@dataclass(frozen=True)
class FittedModels:
    models: dict[str, PropensityModel]

    def save(self, path: Path) -> None:
        arrays = {
            f"{name}.{part.name}": getattr(model, part.name)
            for name, model in self.models.items()
            for part in fields(model)
        }
        with path.open("wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, path: Path) -> "FittedModels":
        parts: dict[str, dict[str, np.ndarray]] = {}
        with np.load(path) as arrays:
            for key, array in arrays.items():
                name, part = key.split(".")
                parts.setdefault(name, {})[part] = array
        return cls({name: MODELS[name](**arrays) for name, arrays in parts.items()})


def fit_models(
    cohorts: Cohorts,
    study: Study,
    progress: Progress = ignore_progress,
    runner: Runner = run_in_threads,
) -> FittedModels:
    names = study.analysis.propensity if cohorts.trials else []
    fitted: dict[str, PropensityModel] = {
        name: MODELS[name].fit(cohorts, study, progress, runner) for name in names
    }
    if not study.has_all_outcomes:
        fitted = {name: with_risk_changes(model, cohorts, study) for name, model in fitted.items()}
    progress(1)
    return FittedModels(fitted)


def with_risk_changes(model: PropensityModel, cohorts: Cohorts, study: Study) -> PropensityModel:
    if not study.design.is_on_treatment:
        return model
    changes = risk_changes(cohorts, study.design.follow_up_days, model.log_hazards)
    return replace(model, risk_changes=changes)
