"""How far each trigger reaches: the rules of NegEx and ConText, on arrays of word positions."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from reindicate.evidence.text.context.phrases import Phrases, Spans, find_phrases
from reindicate.evidence.text.context.sections import section_roles
from reindicate.evidence.text.context.sentences import sentence_starts
from reindicate.evidence.text.context.tokens import Flags, Gap, Indices, Tokens
from reindicate.evidence.text.context.triggers import Role

EXPERIENCERS = pl.Series("experiencer", ["patient", "family", "other"])
TEMPORALITIES = pl.Series("temporality", ["recent", "historical", "hypothetical"])

# In words. Forward scopes cover long lists of symptoms; the limit is for unpunctuated dictation.
_FORWARD_REACH = 50
_BACKWARD_REACH = 6
_FAR = 2**40
_TRIGGER = (
    Role.PSEUDO
    | Role.NEGATES_NEXT
    | Role.NEGATES_PREVIOUS
    | Role.RELATIVE
    | Role.RELATIVE_PREVIOUS
    | Role.HISTORICAL_NEXT
    | Role.HYPOTHETICAL_NEXT
)


def judge_mentions(tokens: Tokens, mentions: Spans) -> pl.DataFrame:
    found = find_phrases(tokens)
    sentences = sentence_starts(tokens, found)
    sentence = np.cumsum(sentences, dtype=np.int32)
    # In "no change in bowel habit" the pseudo-trigger runs into the mention, so "no" counts.
    disarmed = found.have(Role.PSEUDO) & Spans(found.stop - 1, found.stop).lie_within(mentions)
    phrases = found.where((sentence[found.first] == sentence[found.stop - 1]) & ~disarmed)
    section = section_roles(tokens, sentences, phrases, mentions)
    phrases = phrases.outside_longer(_TRIGGER)
    # The "without" of "migraine without aura" is part of a name.
    scopes = _Scopes(tokens, mentions, phrases.where(~phrases.lie_within(mentions)), sentences)

    def under(heading: Role) -> Flags:
        return (section & heading.value) != 0

    about_patient = scopes.follow(scopes.phrases.of(Role.ENDS_EXPERIENCER), scopes.sentences)
    in_family_section = under(Role.FAMILY_HEADING) & ~about_patient
    experiencer = np.select([scopes.relative() | in_family_section, scopes.other_person()], [1, 2])
    temporality = np.select(
        [
            scopes.hypothetical() | under(Role.HYPOTHETICAL_HEADING),
            scopes.historical() | under(Role.HISTORY_HEADING) | in_family_section,
        ],
        [2, 1],
    )
    return pl.DataFrame(
        [
            pl.Series("negated", scopes.negated() | under(Role.NEGATIVE_HEADING)),
            EXPERIENCERS.gather(experiencer),
            TEMPORALITIES.gather(temporality),
            pl.Series("sentence", sentence[mentions.first]),
        ]
    )


@dataclass
class _Scopes:
    """A terminator at position p stops any scope from passing between words p - 1 and p."""

    tokens: Tokens
    mentions: Spans
    phrases: Phrases
    starts_sentence: Flags

    def __post_init__(self) -> None:
        self.sentences = np.flatnonzero(self.starts_sentence)
        self.commas = np.flatnonzero(self.tokens.after(Gap.COMMA))
        self.colons = self.tokens.after(Gap.COLON)

    def negated(self) -> Flags:
        phrases = self.phrases
        answers = self._answers()
        adjacent = phrases.have(Role.NEGATES_ADJACENT)
        # "Pain-free" and "HIV negative" look back; "no-show" looks nowhere.
        in_compound = self.tokens.is_joined(phrases.first) | self.tokens.is_joined(phrases.stop)
        ends_mention = np.isin(phrases.first, self.mentions.stop)
        suffixes = adjacent & ends_mention & ~self._is_parted(phrases.first)
        forward = phrases.where(
            phrases.have(Role.NEGATES_NEXT) & ~answers & ~suffixes & ~in_compound
        )
        terminators = self._terminators(Role.ENDS_NEGATION, self._new_clauses())
        labels = self.colons.copy()
        labels[forward.stop] = labels[phrases.of(Role.CONTINUES).stop] = False
        labels[np.minimum(forward.stop + 1, len(self.tokens))] = False
        backward = phrases.where(phrases.have(Role.NEGATES_PREVIOUS) | answers)
        forward_terminators = _merged(terminators, np.flatnonzero(labels))
        opened, closed = (np.flatnonzero(self.tokens.after(gap)) for gap in (Gap.OPEN, Gap.CLOSE))
        in_brackets = _latest(opened, forward.first) > _latest(closed, forward.first)
        return (
            self.follow(forward.where(~in_brackets), forward_terminators)
            | self.follow(forward.where(in_brackets), _merged(forward_terminators, closed))
            | self.precede(backward, _merged(terminators, self.commas))
            | self.precede(phrases.where(suffixes), terminators, reach=0)
        )

    def relative(self) -> Flags:
        terminators = self._terminators(Role.ENDS_EXPERIENCER)
        relatives = self.phrases.of(Role.RELATIVE)
        # "Diabetes (mother)", "Stroke - father."
        tags = relatives.where(
            self.tokens.after(Gap.OPEN | Gap.DASH | Gap.COLON)[relatives.first]
            & (self.starts_sentence | self.tokens.after(Gap.CLOSE | Gap.COMMA))[relatives.stop]
        )
        return (
            self.follow(relatives.where(~np.isin(relatives.first, tags.first)), terminators)
            | self.precede(self.phrases.of(Role.RELATIVE_PREVIOUS), terminators)
            | self.precede(tags, terminators, reach=0)
        )

    def other_person(self) -> Flags:
        return self.follow(
            self.phrases.of(Role.OTHER_PERSON), self._terminators(Role.ENDS_EXPERIENCER)
        )

    def historical(self) -> Flags:
        terminators = self._terminators(Role.ENDS_HISTORICAL)
        return self.follow(self.phrases.of(Role.HISTORICAL_NEXT), terminators) | self.precede(
            self.phrases.of(Role.HISTORICAL_PREVIOUS), _merged(terminators, self.commas)
        )

    def hypothetical(self) -> Flags:
        terminators = self._terminators(Role.ENDS_HYPOTHETICAL)
        return self.follow(self.phrases.of(Role.HYPOTHETICAL_NEXT), terminators) | self.precede(
            self.phrases.of(Role.HYPOTHETICAL_PREVIOUS), _merged(terminators, self.commas), reach=0
        )

    def follow(self, triggers: Phrases, terminators: Indices) -> Flags:
        """Mentions that come after a trigger with no terminator between."""
        stop = _latest(np.sort(triggers.stop), self.mentions.first)
        within_reach = self.mentions.first - stop <= _FORWARD_REACH
        return within_reach & (_latest(terminators, self.mentions.first) < stop)

    def precede(
        self, triggers: Phrases, terminators: Indices, reach: int = _BACKWARD_REACH
    ) -> Flags:
        """Mentions that come before a trigger with no terminator between."""
        first = _earliest(triggers.first, self.mentions.stop)
        within_reach = first - self.mentions.stop <= reach
        return within_reach & (_earliest(terminators, self.mentions.stop) > first)

    def _terminators(self, role: Role, *more: Indices) -> Indices:
        return _merged(self.sentences, self.phrases.of(role | Role.CONTRAST).first, *more)

    def _is_parted(self, positions: Indices) -> Flags:
        return self.starts_sentence[positions] | ((self.tokens.gaps[positions] & Gap.COMMA) != 0)

    def _answers(self) -> Flags:
        """The "no" of "Fever: no", as on a form."""
        first, stop = self.phrases.first, self.phrases.stop
        is_asked = self.tokens.after(Gap.COLON | Gap.DASH | Gap.OPEN)[first]
        next_label = self.colons[np.minimum(stop + 1, len(self.tokens))]
        is_complete = self._is_parted(stop) | self.tokens.after(Gap.LINE | Gap.CLOSE)[stop]
        return self.phrases.have(Role.NEGATIVE_ANSWER) & is_asked & (is_complete | next_label)

    def _new_clauses(self) -> Indices:
        """A subject or verb straight after a comma."""
        first = self.phrases.of(Role.STARTS_CLAUSE).first
        return first[self._is_parted(first)]


def _merged(*positions: Indices) -> Indices:
    return np.sort(np.concatenate(positions))


def _latest(positions: Indices, limits: Indices) -> Indices:
    """For each limit, the last of the sorted positions at or before it."""
    return np.concatenate([[-_FAR], positions])[np.searchsorted(positions, limits, side="right")]


def _earliest(positions: Indices, limits: Indices) -> Indices:
    return np.concatenate([positions, [_FAR]])[np.searchsorted(positions, limits)]
