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
_ANSWER = Role.YES | Role.NO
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
    options = scopes.phrases.of(_ANSWER)
    # Options come side by side, each with its box.
    boxed = options.where(is_among(options.first, signs.word))
    options = boxed.where(is_among(boxed.first, merged(boxed.first - 1, boxed.first + 1)))
    words = scopes.triggers.of(_ANSWER).outside_longer(_ANSWER)
    words = words.where(~is_among(words.first, options.first))
    answers = words.where(_is_answer(scopes, words.first, words.stop))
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
    is_separated = tokens.after(_SEPARATORS)[first]
    # "Tylenol No. 3" is a name, and "Negative: fever" a heading.
    # A capital in mid-sentence, as in "Smoker NO", marks a label that is no mention.
    is_capitalised = ~tokens.starts_in_lower_case(first) & ~tokens.is_number(first)
    follows_label = is_among(first, scopes.mentions.stop) | is_capitalised
    follows_label &= ~scopes.starts_clause[first]
    is_labelled = is_separated | follows_label & ~tokens.is_number(stop)
    is_labelled &= ~tokens.after(Gap.COLON)[stop]

    is_capital = ~tokens.starts_in_lower_case(stop)
    label_stop = np.maximum(scopes.mention_stops[stop], np.minimum(stop + 1, len(tokens)))
    is_complete = (
        scopes.starts_clause[stop]
        | tokens.after(Gap.LINE | Gap.CLOSE)[stop]
        | tokens.after(Gap.TAB)[stop] & is_capital
        | tokens.after(Gap.COLON | Gap.QUESTION)[label_stop]
    )
    # Otherwise the next answer decides: "gout no anemia yes" is a form, "no gout no anemia" is not.
    rows = np.flatnonzero(is_labelled)
    next_row = np.append(rows, 0)[np.searchsorted(first[rows], stop)]
    n_words = first[next_row] - stop
    is_near = (n_words > 0) & (n_words <= _LONGEST_LABEL) & is_capital & is_separated[next_row]
    is_chained = (first[next_row] == label_stop) & (n_words > 0) | is_near
    is_chained &= ~is_complete & (first[next_row] < earliest(scopes.sentences, stop))
    is_answer = np.zeros(len(first), np.bool_)
    is_answer[rows] = is_complete[earliest(rows[~is_chained[rows]], rows)]
    return is_answer


def _signs(scopes: Scopes) -> _Signs:
    tokens, mentions = scopes.tokens, scopes.mentions
    offsets = np.flatnonzero((tokens.characters == MINUS) | (tokens.characters == PLUS))
    offsets = merged(offsets, _minus_hyphens(scopes, offsets))
    position = np.searchsorted(tokens.starts, offsets)
    # The signs of a clause follow their words if it ends in one, as "HIV (-) HCV (+)" does.
    breaks, clause, n_signs = np.unique(
        earliest(tokens.breaks, offsets), return_inverse=True, return_counts=True
    )
    clause_stop = np.searchsorted(tokens.starts, breaks)[clause]
    is_suffix = is_among(clause, clause[clause_stop == position])
    # So do the boxes of "Yes [ ] No [x] gout".
    options = scopes.phrases.of(_ANSWER)
    is_between = is_among(position, options.stop) & is_among(position, options.first)
    opens_pair = is_between & is_among(position + 1, position) & ~is_among(position - 1, position)
    is_suffix |= is_among(clause, clause[opens_pair])
    # So does the only sign of "HIV (-) in May".
    follows_mention = is_among(position, mentions.stop) & ~scopes.starts_clause[position]
    is_after_all = earliest(np.sort(mentions.first), position) >= clause_stop
    is_suffix |= (n_signs[clause] == 1) & follows_mention & is_after_all
    return _Signs(position, tokens.characters[offsets] != PLUS, is_suffix)


def _minus_hyphens(scopes: Scopes, signs: Indices) -> Indices:
    """The hyphen of "-fever" is a minus beside a plus, or in a review of systems, else a bullet."""
    tokens, mentions = scopes.tokens, scopes.mentions
    text = tokens.characters
    before, after = tokens.starts[mentions.first] - 1, tokens.ends[mentions.stop - 1]
    after += text[after] == ord(" ")
    is_prefix = (text[before] == ord("-")) & ~tokens.is_joined(mentions.first)
    is_suffix = text[after] == ord("-")
    is_suffix[is_suffix] = np.isin(after[is_suffix] + 1, tokens.breaks)

    plus = np.searchsorted(tokens.starts, signs[text[signs] == PLUS])
    plus = plus[is_among(plus, merged(mentions.first, mentions.stop))]
    plus -= scopes.starts_sentence[plus] & ~is_among(plus, mentions.first)
    beside_plus = is_among(scopes.sentence[mentions.first], scopes.sentence[plus])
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
