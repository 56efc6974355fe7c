"""The protocols that a study can name: each is a folder of `protocols/` with a protocol.toml."""

import tomllib
from importlib.resources import files
from typing import Literal

from reindicate.study.section import Section

Estimand = Literal["att", "ate", "overlap"]


class CohortRules(Section):
    """The switches that the cohort models test, as columns of `study.cohort_settings`."""

    starts_after_diagnosis_day: bool
    """A first fill on the day of the first diagnosis is not a start."""
    requires_persistence: bool
    """Only people who go on to refill the drug enter a trial."""
    bars_future_users: bool
    """Someone who fills a trial's drug only after their index date is still no comparator."""
    excludes_prior_outcome: bool
    """People who have had an outcome by their index date are left out of its trials."""
    censors_at_disenrolment: bool
    """Follow-up ends with enrolment or life. Otherwise everyone counts as followed throughout."""
    samples_comparators: bool
    """Large pools are sampled down to `comparator.max_per_user`."""
    audits_comparators: bool
    """Every drug of a `pooled` comparator is estimated, in private if it was not chosen."""
    adds_challenge_trials: bool
    """Each drug is also compared with its own class, and each pair with its two drugs alone."""


class Protocol(Section):
    name: str
    rules: CohortRules
    estimand: Estimand | None = None
    """If set, it takes the place of the study's own."""
    redraws_comparators: bool = False
    """Whether each trial is estimated many times, on new draws of its comparators."""
    caveat: str | None = None
    """A warning to show beside the results."""

    @property
    def looks_ahead(self) -> bool:
        """Whether what happens after an index date decides who is in a trial."""
        return self.rules.requires_persistence or self.rules.bars_future_users


PROTOCOLS = {
    folder.name: Protocol(name=folder.name, **tomllib.loads(definition.read_text("utf-8")))
    for folder in sorted((files("reindicate") / "protocols").iterdir(), key=str)
    if (definition := folder / "protocol.toml").is_file()
}
