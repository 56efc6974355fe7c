"""Look into a screen, and cut its cohorts down to a few trials."""

from dataclasses import replace

import numpy as np


def row(table, name, **keys):
    return table.filter(drug_name=name, **keys).row(0, named=True)


def trial_of(cohorts, name):
    return next(t for t in cohorts.trials if t.exposure.drug_name == name and t.role == "reported")


def users_of(cohorts, name):
    return np.flatnonzero(cohorts.exposure == trial_of(cohorts, name).exposure.exposure_id)


def only(cohorts, *names):
    return replace(
        cohorts,
        trials=[
            trial if trial.exposure.drug_name in names else replace(trial, role="challenge")
            for trial in cohorts.trials
        ],
    )
