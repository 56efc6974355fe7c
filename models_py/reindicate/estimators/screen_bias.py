"""Learn from a whole screen how the bias in negative controls maps to bias in one outcome.

Most drugs are taken to have no effect, so that their log ratios are bias and chance alone:

    log ratio = intercept + slopes . bias scores + left-over bias + true effect + chance

The true effect is zero for most drugs and widely spread for the rest, which makes the regression
robust to those that work. Its parameters are integrated over, so that the bias is uncertain
wherever the screen cannot tell it from a true effect.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from reindicate.estimators.arrays import Array
from reindicate.estimators.bias_factors import BiasScores
from reindicate.estimators.weights import effective_size

# The standard deviation of the log ratios of drugs that do have an effect.
EFFECT_SD = 0.3
# The means and standard deviations of the parameters' normal priors.
INTERCEPT_PRIOR = (0.0, 0.3)
LOG_LEFT_OVER_SD_PRIOR = (np.log(0.01), 1.5)
LOGIT_ACTIVE_SHARE_PRIOR = (special.logit(0.15), 0.8)
# An outcome feels a hidden trait about as much as a control does, either way. A steeper slope needs
# evidence, or true effects in the most biased drugs would pass as bias.
SLOPE_PRIOR = (0.0, 0.8)

N_DRAWS, N_TRIAL_DRAWS, MAX_ROUNDS = 8192, 1024, 12
MIN_EFFECTIVE_DRAWS = 80
# Draws are spread wider than the posterior, since leaving a class out widens it.
WIDENINGS = (1.2, 1.6, 2.2, 4.0)


class Bias(NamedTuple):
    """The expected bias of each trial's log ratio, and the variance around that."""

    mean: Array
    variance: Array


def screen_bias(
    log_ratios: Array,
    errors: Array,
    scores: BiasScores,
    is_reference: Array,
    is_related: Array,
    n_draws: int = N_DRAWS,
) -> Bias:
    """Predict each trial's bias from the reference trials that are not related to it.

    `is_related` is trials by trials, and must relate each trial to itself.
    """
    priors = [INTERCEPT_PRIOR, LOG_LEFT_OVER_SD_PRIOR, LOGIT_ACTIVE_SHARE_PRIOR]
    prior_mean, prior_sd = np.array(priors + [SLOPE_PRIOR] * scores.mean.shape[1]).T

    def predict(draws: Array, trials: Array | slice) -> tuple[Array, Array]:
        """The bias and its variance, as draws by trials."""
        parameters = prior_mean + prior_sd * draws
        slopes = parameters[:, 3:]
        products = (slopes[:, :, None] * slopes[:, None]).reshape(len(draws), -1)
        covariance = scores.covariance[trials]
        from_scores = products @ covariance.reshape(len(covariance), products.shape[1]).T
        left_over = np.exp(2 * parameters[:, [1]])
        return parameters[:, [0]] + slopes @ scores.mean[trials].T, left_over + from_scores

    def log_likelihoods(draws: Array) -> Array:
        bias, variance = predict(draws, is_reference)
        squares = np.square(log_ratios[is_reference] - bias)
        inert = variance + np.square(errors[is_reference])
        active = inert + EFFECT_SD**2
        log_odds = prior_mean[2] + prior_sd[2] * draws[:, [2]]
        if_active = log_odds - (squares / active + np.log(active)) / 2
        if_inert = -(squares / inert + np.log(inert)) / 2
        # `if_inert` is never far above `if_active`, and this is many times quicker than logaddexp.
        either = if_active + np.log(1 + np.exp(np.maximum(if_inert - if_active, -40)))
        return special.log_expit(-log_odds) + either

    draws, log_weights = _importance_draws(
        lambda each: log_likelihoods(each).sum(axis=1), len(prior_sd), n_draws
    )
    unrelated = log_likelihoods(draws) @ ~is_related[:, is_reference].T
    weights = special.softmax(log_weights[:, None] + unrelated, axis=0)
    bias, variance = predict(draws, slice(None))
    mean = (weights * bias).sum(axis=0)
    return Bias(mean, (weights * (np.square(bias - mean) + variance)).sum(axis=0))


def _importance_draws(
    log_likelihood: Callable[[Array], Array], n_parameters: int, n_draws: int
) -> tuple[Array, Array]:
    """Draws that cover the posterior, and the log weights that make them stand for the prior.

    The prior is standard normal. The draws start there and close in on the posterior, which they
    could miss in one step. They are seeded, so a screen always gives the same numbers.
    """
    rng = np.random.default_rng(0)
    centre, root = np.zeros(n_parameters), np.eye(n_parameters)

    def draw(n: int) -> tuple[Array, Array]:
        steps = rng.standard_normal((n, n_parameters)) * np.resize(WIDENINGS, n)[:, None]
        distances = np.square(steps).sum(axis=1, keepdims=True)
        log_density = special.logsumexp(
            -distances / (2 * np.square(WIDENINGS)) - n_parameters * np.log(WIDENINGS), axis=1
        )
        draws = centre + steps @ root.T
        return draws, -np.square(draws).sum(axis=1) / 2 - log_density

    for _ in range(MAX_ROUNDS):
        draws, log_weights = draw(N_TRIAL_DRAWS)
        log_weights += log_likelihood(draws)
        tempering = 1.0
        while effective_size(special.softmax(tempering * log_weights)) < MIN_EFFECTIVE_DRAWS:
            tempering *= 0.7
        weights = special.softmax(tempering * log_weights)
        centre, root = weights @ draws, np.linalg.cholesky(np.cov(draws.T, aweights=weights))
        if tempering == 1:
            break
    return draw(n_draws)
