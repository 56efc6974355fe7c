"""The concept annotator, for abstracts and clinical notes alike."""

import numpy as np
import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.text.abbreviations import find_definitions, find_uses
from reindicate.evidence.text.fragments import is_fragment
from reindicate.evidence.text.lexicon import Lexicon
from reindicate.evidence.text.search import StringSearch
from reindicate.evidence.text.term_forms import term_forms
from reindicate.terminology.words import Positions, Words

MAX_TEXT_CHARACTERS = 5_000_000
# Small enough for the arrays to stay in cache, large enough to spread the cost of each call.
CHARACTERS_AT_ONCE = 1_000_000
NO_CONCEPT = -1


class Annotator:
    """Finds a lexicon's concepts as whole words, the longest term winning."""

    def __init__(self, lexicon: Lexicon) -> None:
        forms = term_forms(lexicon.terms)
        # A sense is one way to write a form, with the concepts that it then means.
        senses = forms.group_by("form", "capitals", maintain_order=True).agg(
            "concept_id", "group", pl.col("punctuation").max(), pl.col("is_common").first()
        )
        patterns = senses["form"].rle().struct.unnest()
        self._search = StringSearch((" " + patterns["value"] + " ").to_list())
        self._senses_per_pattern = patterns["len"].to_numpy().astype(np.int64)
        self._first_sense = np.cumsum(self._senses_per_pattern) - self._senses_per_pattern
        self._capitals = senses["capitals"].to_numpy()
        self._punctuation = senses["punctuation"].to_numpy()
        self._is_common = senses["is_common"].to_numpy()
        groups = senses["group"].list.first()
        self._is_chemical = (groups == "chemical").to_numpy()
        self._may_nest = groups.is_in(["gene", "physiology"]).to_numpy()
        self._concepts = senses.select("concept_id", "group").explode("concept_id", "group")
        self._concepts_per_sense = senses["group"].list.len().to_numpy().astype(np.int64)
        self._first_concept = np.cumsum(self._concepts_per_sense) - self._concepts_per_sense

    def annotate(self, documents: pl.DataFrame, nested: bool = False) -> pl.DataFrame:
        """Mentions in `documents` (doc_id, text), in order: doc_id, concept_id, group, start, end.

        `text[start:end]` is the mention. A term that stands for several concepts gives a row each.
        With `nested`, the chemical that a protein or process is named after ("dopamine receptor")
        has a row too, which the added column `is_nested` marks.
        """
        texts = documents["text"].cast(pl.String).fill_null("")
        lengths = texts.str.len_chars().to_numpy().astype(np.int64)
        if lengths.max(initial=0) > MAX_TEXT_CHARACTERS:
            raise ReindicateError(
                f"a document has {lengths.max():,} characters, and the limit is "
                f"{MAX_TEXT_CHARACTERS:,}; split it into several records"
            )
        cuts = np.flatnonzero(np.diff(np.cumsum(lengths + 1) // CHARACTERS_AT_ONCE)) + 1
        found = []
        for first, stop in zip([0, *cuts], [*cuts, len(texts)], strict=True):
            words = Words(texts[int(first) : int(stop)].to_list())
            senses, starts, ends, is_nested = self._mentions(words, nested)
            text = words.text_at(starts)
            offset = words.text_starts[text]
            found.append(
                np.stack([first + text, senses, starts - offset, ends - offset, is_nested])
            )
        rows, senses, starts, ends, is_nested = np.concatenate(found, axis=1)
        mention, concepts = _expand(self._first_concept[senses], self._concepts_per_sense[senses])
        return self._concepts[concepts].select(
            documents["doc_id"].gather(rows[mention]),
            "concept_id",
            "group",
            start=pl.Series(starts[mention]),
            end=pl.Series(ends[mention]),
            **({"is_nested": pl.Series(is_nested[mention] == 1)} if nested else {}),
        )

    def _mentions(self, words: Words, nested: bool) -> Positions:
        """Rows of senses, starts, ends, and whether each is nested."""
        matches = self._match(words)
        senses, starts, ends = _longest(*matches)
        chemicals = np.flatnonzero(self._is_chemical[senses])
        senses[chemicals[is_fragment(words, starts[chemicals], ends[chemicals])]] = NO_CONCEPT
        senses, starts, ends = _with_abbreviations(words, senses, starts, ends)
        found = np.stack([senses, starts, ends, np.zeros_like(senses)])[:, senses != NO_CONCEPT]
        if not (nested and found.size):
            return found
        inner = np.stack(_longest(*(each[self._is_chemical[matches[0]]] for each in matches)))
        outer = found[:, (np.searchsorted(found[1], inner[1], side="right") - 1).clip(0)]
        is_inside = self._may_nest[outer[0]] & (outer[1] <= inner[1]) & (inner[2] <= outer[2])
        is_inside &= inner[2] - inner[1] < outer[2] - outer[1]
        found = np.hstack([found, np.vstack([inner, is_inside])[:, is_inside]])
        return found[:, np.argsort(found[1], kind="stable")]

    def _match(self, words: Words) -> tuple[Positions, Positions, Positions]:
        patterns, opening, closing = self._search.find_all(words.folded)
        first_word, next_word = words.word_after(opening), words.word_after(closing - 1)
        match, senses = _expand(self._first_sense[patterns], self._senses_per_pattern[patterns])
        first_word, next_word = first_word[match], next_word[match]
        starts, ends = words.starts[first_word], words.ends[next_word - 1]

        fits = np.ones(len(senses), bool)
        phrase = np.flatnonzero(next_word - first_word > 1)
        fits[phrase] = (
            words.count_punctuation(starts[phrase], ends[phrase])
            <= self._punctuation[senses[phrase]]
        )
        cased = np.flatnonzero(self._capitals[senses])
        fits[cased] &= (
            words.count_capitals(starts[cased], ends[cased]) >= self._capitals[senses[cased]]
        )
        # "ALL" is a leukaemia, but not in a line written in capitals.
        common = np.flatnonzero(fits & self._is_common[senses])
        for neighbour in (first_word[common] - 1, next_word[common]):
            span = words.starts[neighbour], words.ends[neighbour]
            fits[common] &= words.count_capitals(*span) < 3
        return senses[fits], starts[fits], ends[fits]


def _expand(firsts: Positions, counts: Positions) -> tuple[Positions, Positions]:
    """Expand ranges, given by first member and length, into (range number, member) arrays."""
    ranges = np.repeat(np.arange(len(counts)), counts)
    return ranges, np.arange(len(ranges)) + (firsts - np.cumsum(counts) + counts)[ranges]


def _longest(
    senses: Positions, starts: Positions, ends: Positions
) -> tuple[Positions, Positions, Positions]:
    """Leftmost-longest spans. Of equal spans the one given first wins."""
    order = np.argsort((starts << 32) - ends, kind="stable")
    senses, starts, ends = senses[order], starts[order], ends[order]
    kept = starts >= np.maximum.accumulate(np.append(0, ends))[:-1]
    # A span that overlaps only spans that lost is still free. Such chains are rare and short.
    reach = np.maximum.accumulate(np.where(kept, ends, 0))
    freed_until = 0
    for span in np.flatnonzero(~kept & (starts >= reach)).tolist():
        if starts[span] >= freed_until:
            kept[span], freed_until = True, ends[span]
    return senses[kept], starts[kept], ends[kept]


def _with_abbreviations(
    words: Words, senses: Positions, starts: Positions, ends: Positions
) -> tuple[Positions, Positions, Positions]:
    """A short form that the text defines takes the concept that ends its long form, if any.

    What the lexicon lists for those letters no longer applies.
    """
    definitions = find_definitions(words)
    if definitions.is_empty() or not len(senses):
        return senses, starts, ends
    long_ends = definitions["end"].to_numpy()
    mention = np.searchsorted(ends, long_ends).clip(max=len(ends) - 1)
    meaning = np.where(ends[mention] == long_ends, senses[mention], NO_CONCEPT)
    is_defined = pl.col("is_certain") | (pl.col("sense") != NO_CONCEPT)
    uses = find_uses(words, definitions.with_columns(sense=meaning).filter(is_defined))
    return _longest(
        np.append(uses["sense"].to_numpy(), senses),
        np.append(uses["start"].to_numpy(), starts),
        np.append(uses["end"].to_numpy(), ends),
    )
