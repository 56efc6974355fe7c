"""Each mention's context: negation, experiencer and temporality, as in ConText."""

import numpy as np
import polars as pl

from reindicate.evidence.text.context.lab_values import is_lab_value
from reindicate.evidence.text.context.negation import is_negated
from reindicate.evidence.text.context.phrases import Phrases, Spans, find_phrases
from reindicate.evidence.text.context.roles import Role
from reindicate.evidence.text.context.scopes import Scopes, is_among, latest, merged
from reindicate.evidence.text.context.sections import SECTION_ROLES, section_roles
from reindicate.evidence.text.context.sentences import sentence_starts
from reindicate.evidence.text.context.tokens import Flags, Gap, Tokens

EXPERIENCERS = pl.Series("experiencer", ["patient", "family", "other"])
TEMPORALITIES = pl.Series("temporality", ["recent", "historical", "hypothetical"])

# A phrase of these roles disarms the shorter phrases inside it.
_DISARMING = (
    Role.PSEUDO
    | Role.NEGATES_NEXT
    | Role.NEGATES_PREVIOUS
    | Role.NEGATES_VERB
    | Role.RESUMES_NEGATION
    | Role.NOT_TAKEN_NEXT
    | Role.NOT_TAKEN_PREVIOUS
    | Role.CONSIDERED_NEXT
    | Role.RELATIVE
    | Role.RELATIVE_PREVIOUS
    | Role.HISTORICAL_NEXT
    | Role.HYPOTHETICAL_NEXT
    | Role.RISK_NEXT
)


def judge_mentions(tokens: Tokens, mentions: Spans, is_drug: Flags) -> pl.DataFrame:
    found = find_phrases(tokens)
    starts_sentence = sentence_starts(tokens, found)
    sentence = np.cumsum(starts_sentence, dtype=np.int32)
    has_mention = np.zeros(sentence[-1] + 1, np.bool_)
    has_mention[sentence[mentions.first]] = True
    phrases = found.where(has_mention[sentence[found.first]] | found.have(SECTION_ROLES))
    phrases = phrases.where(sentence[phrases.first] == sentence[phrases.stop - 1])
    sections = section_roles(tokens, starts_sentence, phrases, mentions)

    in_mention = mentions.covered(len(tokens))
    # In "no change in bowel habit" the pseudo-trigger runs into the mention, so "no" counts.
    runs_on = phrases.have(Role.PSEUDO) & in_mention[phrases.stop - 1]
    triggers = phrases.where(~runs_on).outside_longer(_DISARMING)
    # The "without" of "migraine without aura" is part of a name.
    triggers = triggers.where(~(in_mention[triggers.first] & in_mention[triggers.stop - 1]))
    scopes = Scopes(
        tokens, mentions, is_drug, sections, starts_sentence, sentence, phrases, triggers
    )

    about_patient = scopes.follow(triggers.of(Role.ENDS_EXPERIENCER).stop, scopes.sentences)
    in_family_section = scopes.under(Role.FAMILY_HEADING) & ~about_patient
    is_family, is_other = _other_people(scopes)
    measured = is_lab_value(scopes)
    temporality = [_is_hypothetical(scopes) | measured, _is_historical(scopes) | in_family_section]
    return pl.DataFrame(
        [
            pl.Series("negated", is_negated(scopes)),
            EXPERIENCERS.gather(np.select([is_family | in_family_section, is_other], [1, 2])),
            TEMPORALITIES.gather(np.select(temporality, [2, 1])),
            pl.Series("is_lab_value", measured),
            pl.Series("sentence", sentence[mentions.first]),
        ]
    )


def _other_people(scopes: Scopes) -> tuple[Flags, Flags]:
    """Mentions that are about a relative, and about anyone else but the patient."""
    tokens, triggers = scopes.tokens, scopes.triggers
    people = triggers.of(Role.RELATIVE | Role.OTHER_PERSON)
    # "Diabetes (mother)", "Stroke - father."
    is_tag = (
        tokens.after(Gap.OPEN | Gap.DASH | Gap.COLON)[people.first]
        & (scopes.starts_clause | tokens.after(Gap.CLOSE))[people.stop]
    )
    is_carer = _is_carer(scopes, people)
    ends = scopes.terminators(Role.ENDS_EXPERIENCER, people.first[is_carer])

    def about(role: Role) -> Flags:
        subjects = people.have(role) & ~is_carer
        return scopes.follow(people.stop[subjects & ~is_tag], ends) | scopes.precede(
            people.first[subjects & is_tag], ends, reach=0
        )

    named_after = scopes.precede(triggers.of(Role.RELATIVE_PREVIOUS).first, ends)
    return about(Role.RELATIVE) | named_after, about(Role.OTHER_PERSON)


def _is_carer(scopes: Scopes, people: Phrases) -> Flags:
    """People who come with the patient, speak for the patient, or give the patient a drug."""
    accompanies = is_among(people.first, scopes.phrases.of(Role.ACCOMPANIES).stop)
    accompanies &= ~scopes.comes(Role.DESCRIBES_PERSON, people.stop)
    verb = scopes.past_fillers(people.stop, Role.AUXILIARY)
    # "Mother found to have diabetes" is about her.
    cares = scopes.comes(Role.CARING_VERB, verb) & ~scopes.comes(Role.DESCRIBES_PERSON, verb)
    return (accompanies | cares) & ~people.have(Role.FAMILY_HEADING | Role.HISTORICAL_NEXT)


def _is_historical(scopes: Scopes) -> Flags:
    triggers, ends = scopes.triggers, scopes.terminators(Role.ENDS_HISTORICAL)
    return (
        scopes.follow(triggers.of(Role.HISTORICAL_NEXT).stop, ends)
        | scopes.precede(triggers.of(Role.HISTORICAL_PREVIOUS).first, merged(ends, scopes.commas))
        | scopes.under(Role.HISTORY_HEADING)
    )


def _is_hypothetical(scopes: Scopes) -> Flags:
    """A condition that is only feared or looked for, or a drug that is only considered."""
    triggers, mentions = scopes.triggers, scopes.mentions
    ends = scopes.terminators(Role.ENDS_HYPOTHETICAL)
    in_use = triggers.of(Role.IN_USE)
    queried = scopes.tokens.characters[scopes.tokens.starts[mentions.first] - 1] == ord("?")
    at_risk = (
        scopes.follow(triggers.of(Role.HYPOTHETICAL_NEXT | Role.RISK_NEXT).stop, ends)
        | scopes.comes(Role.RISK_PREVIOUS, mentions.stop)
        | queried & ~scopes.tokens.is_joined(mentions.first)
    )
    _, offered = scopes.past_verb(Role.TAKING_VERB, triggers.of(Role.CONSIDERED_NEXT).stop)
    # Of "if the pain persists on naproxen, we will try codeine", only the codeine is hypothetical.
    _, conditions = scopes.past_verb(Role.TAKING_VERB, triggers.of(Role.HYPOTHETICAL_NEXT).stop)
    plans = triggers.of(Role.PLANNED_NEXT).stop
    clause = latest(merged(conditions, scopes.commas, plans), mentions.first)
    considered = (
        scopes.follow(offered, merged(ends, in_use.first))
        | scopes.follow(conditions, ends) & (latest(in_use.first, mentions.first) < clause)
        | scopes.comes(Role.CONSIDERED_PREVIOUS, mentions.stop)
    )
    is_taken = scopes.is_drug & is_among(mentions.first, in_use.stop)
    listed = scopes.under(Role.HYPOTHETICAL_HEADING) & ~is_taken
    return np.where(scopes.is_drug, considered, at_risk) | listed
