"""Chemicals that are measured rather than given, as in "potassium 4.2" and "testosterone level"."""

import numpy as np

from reindicate.evidence.text.context.roles import Role
from reindicate.evidence.text.context.scopes import Scopes, earliest, is_among
from reindicate.evidence.text.context.tokens import Flags

# "4.2 mg/dL" is four words.
_UNIT_REACH = 4


def is_lab_value(scopes: Scopes) -> Flags:
    """Any chemical needs a clear sign. For an analyte, a number that is no dose is enough."""
    tokens, mentions = scopes.tokens, scopes.mentions
    # "Potassium was 4.2", "a potassium of 4.2".
    value = scopes.past_fillers(mentions.stop, Role.LINKS_RESULT)
    has_number = tokens.is_number(value) & ~scopes.starts_clause[value]
    units = scopes.phrases.of(Role.LAB_UNIT | Role.DOSE_UNIT).outside_longer(Role.LAB_UNIT)
    unit = earliest(units.first, value)
    limit = np.minimum(earliest(np.flatnonzero(scopes.starts_clause), value), value + _UNIT_REACH)
    has_unit = has_number & (unit < limit)
    has_lab_unit = has_unit & is_among(unit, units.of(Role.LAB_UNIT).first)
    has_dose = (has_unit | has_number & tokens.ends_in_letter(value)) & ~has_lab_unit

    measuring = scopes.triggers.of(Role.MEASURED_NEXT).stop
    is_clear = (
        has_lab_unit
        | scopes.comes(Role.MEASURED_PREVIOUS, mentions.stop)
        | scopes.follow(measuring, scopes.sentences, reach=0)
        & ~scopes.starts_clause[mentions.first]
    )
    analytes = scopes.phrases.of(Role.ANALYTE)
    whole_names = analytes.first[scopes.mention_stops[analytes.first] == analytes.stop]
    is_analyte = is_among(mentions.first, whole_names)
    is_likely = (
        has_number
        | scopes.comes(Role.RESULT, value)
        | is_among(mentions.first, scopes.triggers.of(Role.RESULT).stop)
        | scopes.follow(scopes.past_fillers(measuring), scopes.terminators(Role.IN_USE))
    )
    in_use = scopes.triggers.of(Role.IN_USE)
    is_likely &= ~is_among(mentions.first, in_use.of(Role.TAKING_VERB).stop)
    return scopes.is_drug & ~has_dose & (is_clear | is_analyte & is_likely)
