"""The situations that a screen is validated in, as settings of the simulator."""

from typing import Any

BASIC_SCENARIOS: dict[str, dict[str, Any]] = {
    "null": {},
    "effects": {"effects": True},
    "hidden_confounder": {"hidden_confounder": True},
    "many_harms": {"many_harms": True},
    "classes_and_synergy": {"class_effects": True, "synergy": True},
    "null_classes_and_combinations": {},
    "lethal_drug": {"lethal_drug": True},
}
# Elsewhere the levels follow from what is planted.
ALL_LEVELS_SCENARIO = "null_classes_and_combinations"

_HARD = {"graded_effects": True, "universal_disease": True, "people": 40_000, "outcomes": 2}
_OPPOSITE = _HARD | {"healthy_users": "opposite"}
HARD_SCENARIOS: dict[str, dict[str, Any]] = {
    "healthy_same": _HARD | {"healthy_users": "same"},
    "healthy_opposite": _OPPOSITE,
    "healthy_unrelated": _HARD | {"healthy_users": "unrelated"},
    "late_coding": _HARD | {"late_coding": True},
    "recurring_code": _HARD | {"recurring_code": True},
    "effects_end": _HARD | {"effects_end": True},
    "concentrated_effects": _OPPOSITE | {"concentrated_effects": True},
    "rare_outcomes": _HARD | {"rare_outcomes": True, "people": 60_000, "outcomes": 3},
    # These two have a bias to calibrate, since that is what their numbers of drugs make hard.
    "few_drugs": _OPPOSITE | {"drugs": 8, "people": 20_000, "outcomes": 4},
    "many_drugs": _OPPOSITE | {"drugs": 300, "unequal_use": True, "people": 60_000, "outcomes": 1},
}
DESIGN_SCENARIOS: dict[str, dict[str, Any]] = {
    "clinical_record": _HARD | {"clinical_record": True},
    "stops_when_worse": _HARD | {"effects_end": True, "stops_when_worse": True},
}
SCENARIOS = BASIC_SCENARIOS | HARD_SCENARIOS | DESIGN_SCENARIOS
# Hard scenarios are judged together, so each has people of its own.
SEED_OFFSETS = {name: 1_000_000 * at for at, name in enumerate(HARD_SCENARIOS, start=1)}


def scenario_settings(name: str, seed: int, **chosen: Any) -> dict[str, Any]:
    """The simulator's settings for one data set. What is `chosen` overrules the scenario."""
    defaults = {"format": "omop", "file_type": "parquet"}
    return defaults | SCENARIOS[name] | chosen | {"seed": seed + SEED_OFFSETS.get(name, 0)}
