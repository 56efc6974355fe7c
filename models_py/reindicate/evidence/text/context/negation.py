"""Whether a condition is said to be absent, or a drug not to be taken. It extends NegEx."""

import numpy as np

from reindicate.evidence.text.context.forms import Form, read_form
from reindicate.evidence.text.context.phrases import Phrases
from reindicate.evidence.text.context.roles import Role
from reindicate.evidence.text.context.scopes import Scopes, earliest, is_among, latest, merged
from reindicate.evidence.text.context.tokens import Flags, Gap, Indices

_OR_REACH = 5


def is_negated(scopes: Scopes) -> Flags:
    form = read_form(scopes)
    tokens, triggers = scopes.tokens, scopes.triggers
    suffixes = triggers.of(Role.NEGATING_SUFFIX).first
    # "Pain-free" and "HIV negative" look back, and "no-show" looks nowhere.
    suffixes = suffixes[is_among(suffixes, scopes.mentions.stop) & ~scopes.starts_clause[suffixes]]
    suffixes = suffixes[~tokens.after(Gap.COLON)[suffixes + 1]]
    forward = triggers.of(Role.NEGATES_NEXT | Role.NEGATES_VERB | Role.NOT_TAKEN_NEXT)
    in_compound = tokens.is_joined(forward.first) | tokens.is_joined(forward.stop)
    # The "neg" of "RPR neg, gout" looks back too, at a word that is no mention.
    looks_back = is_among(forward.first, merged(suffixes, form.answers))
    looks_back |= tokens.after(Gap.COMMA)[forward.stop]
    forward = forward.where(~in_compound & ~looks_back)
    ends = _terminators(scopes, forward, form)
    return (
        np.where(scopes.is_drug, _not_taken(scopes, forward, ends), _absent(scopes, forward, ends))
        | form.negated
        | is_among(scopes.mentions.stop, suffixes)
        | scopes.follow(triggers.of(Role.NEGATING_PREFIX).stop, scopes.sentences, reach=0)
        | scopes.under(Role.NEGATIVE_HEADING)
    )


def _absent(scopes: Scopes, forward: Phrases, ends: Indices) -> Flags:
    triggers, first = scopes.triggers, scopes.mentions.first
    objects = _objects(scopes, forward, Role.HAVING_VERB)
    pause = latest(triggers.of(Role.PAUSES_NEGATION).first, first)
    resumption = latest(merged(scopes.commas, triggers.of(Role.RESUMES_NEGATION).stop), first)
    is_paused = (pause >= resumption) & (pause >= latest(objects, first))
    backward = triggers.of(Role.NEGATES_PREVIOUS).first
    return _follow(scopes, objects, ends) & ~is_paused | scopes.precede(
        backward, scopes.terminators(Role.ENDS_NEGATION, scopes.commas)
    )


def _not_taken(scopes: Scopes, forward: Phrases, ends: Indices) -> Flags:
    triggers, mentions = scopes.triggers, scopes.mentions
    # "Do not stop prednisone" and "no need to hold aspirin" leave the drug in use.
    cancelled = scopes.past_fillers(forward.of(Role.NEGATES_VERB | Role.NEGATES_NEXT).stop)
    stopping = forward.of(Role.NOT_TAKEN_NEXT)
    stopping = stopping.where(~is_among(stopping.first, cancelled))
    _, stopped = scopes.past_verb(Role.TAKING_VERB, stopping.stop)
    negated = _objects(scopes, forward, Role.TAKING_VERB)

    backward = triggers.of(Role.NOT_TAKEN_PREVIOUS)
    _, next_word = scopes.past_verb(Role.TAKING_VERB, backward.stop)
    has_object = is_among(next_word, mentions.first) & ~scopes.starts_clause[next_word]
    backward = backward.where(~has_object & ~is_among(backward.first, cancelled))
    # "Metformin was stopped and insulin begun" says nothing of what follows.
    subject = latest(np.sort(mentions.stop[scopes.is_drug]), stopping.first)
    is_passive = is_among(stopping.first, backward.first)
    is_passive &= subject > latest(merged(scopes.sentences, scopes.commas), stopping.first)

    # "We advised insulin, but she declined" is about the last drug of the sentence.
    refusing = backward.of(Role.NEGATES_NEXT)
    refusals = refusing.first[scopes.starts_sentence[refusing.stop]]

    in_use, conditions = triggers.of(Role.IN_USE).first, mentions.first[~scopes.is_drug]
    forward_ends = merged(ends, in_use, conditions, triggers.of(Role.NOT_TAKEN_NEXT).first)
    return (
        _follow(scopes, merged(negated, stopped[~is_passive]), forward_ends)
        | scopes.precede(backward.first, scopes.terminators(Role.IN_USE, scopes.commas, conditions))
        | scopes.precede(refusals, merged(scopes.sentences, mentions.first[scopes.is_drug]))
    )


def _objects(scopes: Scopes, forward: Phrases, verb: Role) -> Indices:
    """Where the negated words start: after "no" and "denies", or after "not" and its verb."""
    forward = forward.of(Role.NEGATES_NEXT | Role.NEGATES_VERB)
    # In "not pale or jaundiced" and "does not smoke or use opioids", it goes on after the "or".
    alternative = earliest(scopes.triggers.of(Role.OR).stop, forward.stop)
    limit = np.minimum(earliest(scopes.sentences, forward.stop), forward.stop + _OR_REACH)
    shared = alternative[alternative < limit]
    has_verb, objects = scopes.past_verb(verb, np.append(forward.stop, shared))
    is_direct = (scopes.mention_stops[objects] > 0) & ~scopes.starts_clause[objects]
    is_direct[: len(forward.stop)] |= forward.have(Role.NEGATES_NEXT)
    return np.sort(objects[has_verb | is_direct])


def _follow(scopes: Scopes, objects: Indices, ends: Indices) -> Flags:
    """A negation inside brackets ends with them."""
    opened, closed = (np.flatnonzero(scopes.tokens.after(gap)) for gap in (Gap.OPEN, Gap.CLOSE))
    in_brackets = latest(opened, objects - 1) > latest(closed, objects - 1)
    return scopes.follow(objects[~in_brackets], ends) | scopes.follow(
        objects[in_brackets], merged(ends, closed)
    )


def _terminators(scopes: Scopes, forward: Phrases, form: Form) -> Indices:
    """Where a new statement starts."""
    tokens, triggers, mentions = scopes.tokens, scopes.triggers, scopes.mentions
    colons = tokens.after(Gap.COLON)
    labels = mentions.first[colons[mentions.stop] & ~is_among(mentions.first, forward.stop)]
    # The colon of "Negative for: fever" or "denies the following: fever" starts no new statement.
    colons[forward.stop] = colons[triggers.of(Role.CONTINUES).stop] = False
    colons[np.minimum(forward.stop + 1, len(tokens))] = False

    clauses = triggers.of(Role.STARTS_CLAUSE).first
    subjects = mentions.first[scopes.comes(Role.AFFIRMS_PREVIOUS, mentions.stop)]
    subjects = subjects[~is_among(subjects, scopes.past_fillers(forward.stop))]
    return scopes.terminators(
        Role.ENDS_NEGATION,
        np.flatnonzero(colons),
        labels,
        form.fields,
        clauses[scopes.starts_clause[clauses]],
        subjects[scopes.starts_clause[subjects] | is_among(subjects, triggers.of(Role.AND).stop)],
    )
