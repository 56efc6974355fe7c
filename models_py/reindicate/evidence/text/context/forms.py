"""Forms: answers such as "Fever: no", checkboxes, and signs such as "(-) fever"."""

from dataclasses import dataclass

import numpy as np

from reindicate.evidence.text.context.roles import Role
from reindicate.evidence.text.context.scopes import (
    FORWARD_REACH,
    Scopes,
    earliest,
    is_among,
    latest,
    merged,
)
from reindicate.evidence.text.context.tokens import MINUS, PLUS, Flags, Gap, Indices

_SEPARATORS = Gap.COLON | Gap.DASH | Gap.QUESTION | Gap.OPEN | Gap.BULLET | Gap.TAB
_LONGEST_LABEL = 5


@dataclass(frozen=True)
class Form:
    negated: Flags
    """For each mention, whether its answer, box or sign says no."""
    answers: Indices
    """Where the words "no" and "yes" start that are answers, and so negate nothing after them."""
    fields: Indices
    """Where one field of a form ends and the next starts."""


@dataclass(frozen=True)
class _Signs:
    position: Indices
    is_minus: Flags
    is_suffix: Flags
    """Whether it belongs to the words before it, as in "HIV (-)"."""

    @property
    def word(self) -> Indices:
        return self.position - self.is_suffix


def read_form(scopes: Scopes) -> Form:
    signs = _signs(scopes)
    words = scopes.triggers.of(Role.YES | Role.NO)
    is_option = is_among(words.first, signs.word) & (
        is_among(words.first + 1, signs.word) & is_among(words.first + 1, words.first)
        | is_among(words.first - 1, signs.word) & is_among(words.first - 1, words.first)
    )
    options = words.where(is_option)
    answers = words.where(~is_option & _is_answer(scopes, words.first, words.stop))
    on_option = is_among(signs.word, options.first)
    last_options = options.stop[~is_among(options.stop, options.first)]
    fields = merged(answers.stop, last_options, signs.position[~on_option])
    ends = merged(scopes.sentences, fields)

    # In "[ ] Yes [x] No", an empty Yes says as much as a ticked No.
    says_no = options.have(Role.YES) == is_among(options.first, signs.word[signs.is_minus])
    refusals = options.first[says_no]
    opens_line = is_among(latest(scopes.sentences, refusals), options.first)
    minus = signs.is_minus & ~on_option
    no = answers.of(Role.NO).first
    after_question = scopes.tokens.after(Gap.QUESTION)[no]
    return Form(
        negated=scopes.precede(no[after_question], ends, FORWARD_REACH)
        | scopes.precede(merged(no, refusals[~opens_line]), merged(ends, scopes.commas))
        | _start_at(scopes, earliest(last_options, refusals[opens_line] + 1), ends)
        | _start_at(scopes, signs.position[minus & ~signs.is_suffix], ends)
        | _stop_at(scopes, signs.position[minus & signs.is_suffix], merged(ends, scopes.commas)),
        answers=merged(answers.first, options.first),
        fields=fields,
    )


def _is_answer(scopes: Scopes, first: Indices, stop: Indices) -> Flags:
    """An answer follows a label, and is followed by nothing or by the next label.

    So the "no" of "Asthma: no wheezing" is not an answer.
    """
    tokens = scopes.tokens
    separated = tokens.after(_SEPARATORS)
    is_labelled = (
        separated[first] | is_among(first, scopes.mentions.stop) & ~scopes.starts_clause[first]
    )
    # "Tylenol No. 3" is a name.
    is_labelled &= separated[first] | ~tokens.is_number(stop)
    is_last = scopes.starts_clause[stop] | tokens.after(Gap.LINE | Gap.CLOSE | Gap.TAB)[stop]

    mention_stop = scopes.mention_stops[stop]
    label_stop = np.where(mention_stop > 0, mention_stop, np.minimum(stop + 1, len(tokens)))
    short_label = tokens.after(Gap.COLON | Gap.QUESTION)[label_stop]
    short_label |= scopes.comes(Role.YES, label_stop) & ~tokens.after(Gap.COLON)[stop]
    next_answer = earliest(first[separated[first]], stop + 1)
    long_label = (next_answer - stop <= _LONGEST_LABEL) & ~tokens.starts_in_lower_case(stop)
    long_label &= (next_answer < earliest(scopes.sentences, stop)) & ~tokens.after(Gap.COLON)[stop]
    is_heading = tokens.after(Gap.COLON)[stop]
    return (
        is_labelled
        & ~is_heading
        & (is_last | short_label | long_label | (next_answer == label_stop))
    )


def _signs(scopes: Scopes) -> _Signs:
    tokens = scopes.tokens
    offsets = np.flatnonzero((tokens.characters == MINUS) | (tokens.characters == PLUS))
    offsets = merged(offsets, _minus_hyphens(scopes, offsets))
    position = np.searchsorted(tokens.starts, offsets)
    # Signs follow their words if the last sign of the clause has no word after it.
    clause_end = earliest(tokens.breaks, offsets)
    is_last = np.searchsorted(tokens.starts, clause_end) == position
    mention_follows = earliest(np.sort(scopes.mentions.first), position) < np.searchsorted(
        tokens.starts, clause_end
    )
    is_alone = np.diff(clause_end, prepend=-1).astype(bool) & np.diff(clause_end, append=-1).astype(
        bool
    )
    closes_mention = is_among(position, scopes.mentions.stop) & ~scopes.starts_clause[position]
    is_suffix = (
        is_among(clause_end, clause_end[is_last]) | is_alone & closes_mention & ~mention_follows
    )
    return _Signs(position, tokens.characters[offsets] != PLUS, is_suffix)


def _minus_hyphens(scopes: Scopes, signs: Indices) -> Indices:
    """The hyphen of "-fever" is a minus beside a plus, or in a review of systems, else a bullet."""
    tokens, mentions = scopes.tokens, scopes.mentions
    text = tokens.characters
    before, after = tokens.starts[mentions.first] - 1, tokens.ends[mentions.stop - 1]
    after += text[after] == ord(" ")
    is_prefix = (text[before] == ord("-")) & ~tokens.is_joined(mentions.first)
    is_suffix = (text[after] == ord("-")) & is_among(after + 1, tokens.breaks)

    plus = np.searchsorted(tokens.starts, signs[text[signs] == PLUS])
    plus = plus[is_among(plus, merged(mentions.first, mentions.stop))]
    plus -= scopes.starts_sentence[plus] & ~is_among(plus, mentions.first)
    beside_plus = is_among(latest(scopes.sentences, mentions.first), latest(scopes.sentences, plus))
    in_review = scopes.under(Role.REVIEW_HEADING) & ~tokens.after(Gap.LINE)[mentions.first]
    is_sign = (beside_plus | in_review) & ~scopes.is_drug
    return np.union1d(before[is_sign & is_prefix], after[is_sign & is_suffix])


def _start_at(scopes: Scopes, positions: Indices, ends: Indices) -> Flags:
    """The mentions of the fields that start at these positions."""
    ends = merged(ends, scopes.triggers.of(Role.ENDS_NEGATION | Role.PAUSES_NEGATION).first)
    return is_among(latest(ends, scopes.mentions.first), positions)


def _stop_at(scopes: Scopes, positions: Indices, ends: Indices) -> Flags:
    """The mentions of the fields that stop at these positions."""
    return is_among(earliest(ends, scopes.mentions.stop), positions)
