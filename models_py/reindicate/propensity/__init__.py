"""The propensity and outcome models, behind the one interface of `model.PropensityModel`."""

from reindicate.propensity.fitting import MODELS, FittedModels, fit_models

__all__ = ["MODELS", "FittedModels", "fit_models"]
