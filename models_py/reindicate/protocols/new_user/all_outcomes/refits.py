"""Run the trials of one diagnosis group in full, as if the study had named it."""

from dataclasses import dataclass, replace

from reindicate.protocols.new_user.all_outcomes.contexts import ALL, GroupContexts
from reindicate.protocols.new_user.challenges import against_classes
from reindicate.protocols.new_user.trial_result import TrialResult
from reindicate.protocols.new_user.trial_runs import TrialTask, run_trial
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.rows import Tables
from reindicate.protocols.trials.weighting import trial_contexts
from reindicate.runners import run_in_turn


@dataclass(frozen=True)
class Refit:
    result: TrialResult
    tables: Tables
    in_class: Row | None
    """For a primary trial: its drug against its own class, in case it proves a benefit."""


def refit_group(
    contexts: GroupContexts, task: tuple[int, list[tuple[TrialTask, bool]]]
) -> list[Refit]:
    """Beside each trial is whether it may prove a benefit."""
    group, trials = task
    own = trial_contexts(*contexts.of_group(group), contexts.study)
    refits = []
    for trial, may_help in trials:
        run = run_trial(own, trial)
        result, in_class = run.results[ALL], None
        if may_help and result.row["is_primary"] and result.row["status"] == "ok":
            [in_class] = against_classes(own, [result], run_in_turn)
        refits.append(
            Refit(replace(result, outcome=group, is_among_all_outcomes=True), run.tables, in_class)
        )
    return refits
