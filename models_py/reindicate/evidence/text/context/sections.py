"""Which heading of a note each mention stands under."""

import numpy as np

from reindicate.evidence.text.context.phrases import Phrases, Spans
from reindicate.evidence.text.context.roles import Role
from reindicate.evidence.text.context.tokens import Flags, Gap, Indices, Tokens

_HEADING = (
    Role.FAMILY_HEADING
    | Role.HISTORY_HEADING
    | Role.HYPOTHETICAL_HEADING
    | Role.NEGATIVE_HEADING
    | Role.REVIEW_HEADING
    | Role.PLAIN_HEADING
)
SECTION_ROLES = _HEADING | Role.EMPTY_SECTION | Role.RELATIVE
_LONGEST_HEADING = 5


def section_roles(tokens: Tokens, sentences: Flags, phrases: Phrases, mentions: Spans) -> Indices:
    """The roles of the heading above each mention, or 0.

    A section ends at the next heading, or at the first blank line after its text has begun.
    """
    colons, lines = tokens.after(Gap.COLON), tokens.after(Gap.LINE)
    known = phrases.of(_HEADING).outside_longer(_HEADING)
    opens = sentences[known.first] | lines[known.first]
    fills_line = lines[known.first] & lines[known.stop] & ~tokens.after(Gap.STOP)[known.stop]
    opens |= ~tokens.starts_in_lower_case(known.first) | known.have(Role.PLAIN_HEADING)
    is_dashed = tokens.after(Gap.DASH)[known.stop] & ~tokens.is_joined(known.stop)
    labels = colons[known.stop] & opens | is_dashed & lines[known.first]
    headings = known.where(labels | fills_line)
    # "Denies: fever." is a sentence; only a list on the lines below makes it a section.
    headings = headings.where(~headings.have(Role.NEGATIVE_HEADING) | lines[headings.stop])

    ends = tokens.after(Gap.PARAGRAPH)
    ends[headings.stop] = tokens.after(Gap.DOCUMENT)[headings.stop]
    ends[_unlisted_headings(tokens, phrases, mentions)] = True
    # After "Allergies: none", the next sentence is about something else.
    empty = phrases.of(Role.EMPTY_SECTION)
    starts = np.flatnonzero(sentences)
    ends[starts[np.searchsorted(starts, empty.stop[np.isin(empty.first, headings.stop)])]] = True
    roles = np.where(ends, 0, -1)
    roles[headings.first] = headings.roles
    changes = np.flatnonzero(roles >= 0)
    return roles[changes[np.searchsorted(changes, mentions.first, side="right") - 1]]


def _unlisted_headings(tokens: Tokens, phrases: Phrases, mentions: Spans) -> Indices:
    """Short lines in capitals and labels before a colon, unless they are an entry of a list."""
    line_starts = np.flatnonzero(tokens.after(Gap.LINE))
    closers = np.flatnonzero(tokens.after(Gap.LINE | Gap.COLON))
    first = line_starts[:-1]
    stop = closers[np.searchsorted(closers, first, side="right")]
    in_capitals = tokens.ends_in_capital(first) & tokens.ends_in_capital(stop - 1)
    is_heading = (stop - first <= _LONGEST_HEADING) & (tokens.after(Gap.COLON)[stop] | in_capitals)
    relatives = phrases.of(Role.RELATIVE)
    entries = np.sort(np.concatenate([mentions.first, relatives.first]))
    is_entry = np.searchsorted(entries, first) < np.searchsorted(entries, stop)
    return first[is_heading & ~is_entry]
