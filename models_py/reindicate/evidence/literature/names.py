"""The concepts that a study's names of diseases, drugs and classes stand for."""

from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from reindicate.evidence.joint.study_knowledge import study_diseases
from reindicate.evidence.knowledge import Facts, link_knowledge
from reindicate.evidence.knowledge.conditions import Condition
from reindicate.evidence.text import Annotator, Lexicon, load_lexicon
from reindicate.study import Study, StudyFolder
from reindicate.study.literature import Literature
from reindicate.terminology.diseases import DiseaseMatcher, disease_words


@dataclass(frozen=True)
class Vocabulary:
    lexicon: Lexicon
    matcher: DiseaseMatcher
    concept_of: dict[str, str]
    """The concept id of each name in the study."""
    added: list[str]
    """Names that no lexicon has, which became concepts of their own."""
    broader: dict[str, str]
    """Names that became concepts of their own because the lexicon files them under a broader one,
    each with the name of that one."""

    @cached_property
    def annotator(self) -> Annotator:
        return Annotator(self.lexicon)


def sought_diseases(folder: StudyFolder, study: Study, settings: Literature) -> list[Condition]:
    """Those of the section, or else the study's own. The study's own keep their codes."""
    own = {disease.name: disease for disease in study_diseases(folder, study)}
    return [own.get(name, Condition(name)) for name in settings.diseases or own]


def study_names(diseases: list[Condition], settings: Literature) -> dict[str, str]:
    """Every name, with the group that it is expected in."""
    members = (drug for each in settings.classes for drug in each.drugs)
    return (
        dict.fromkeys((disease.name for disease in diseases), "disorder")
        | dict.fromkeys([*settings.drugs, *members], "chemical")
        | dict.fromkeys((each.name for each in settings.classes), "physiology")
    )


def resolve_names(lexicon: Lexicon, groups: dict[str, str]) -> Vocabulary:
    """`groups` gives each name's expected group. A name that the lexicon lacks is added to it."""
    names = pl.DataFrame(
        list(groups.items()), {"name": pl.String, "expected": pl.String}, orient="row"
    )
    diseases, drugs = names.filter(expected="disorder"), names.remove(expected="disorder")
    matcher = _disease_matcher(lexicon)
    found = matcher.link(as_diseases(diseases["name"]))
    narrower = _narrower_terms(lexicon, found.filter(matched_by="name"))
    concept_of = dict(found["disease_key", "concept_id"].iter_rows())
    if len(drugs):
        concept_of |= _drug_concepts(lexicon, drugs)
    added = [name for name in groups if name not in concept_of]

    own = names.filter(pl.col("name").is_in([*added, *narrower["name"]]))
    if len(own):
        own_id = pl.col("name").str.to_lowercase()
        terms = pl.concat(
            [own.with_columns(term="name"), narrower.join(own, "name")], how="diagonal"
        )
        rest = lexicon.terms.join(narrower, on=["concept_id", "term"], how="anti")
        lexicon = replace(lexicon, terms=rest).with_concepts(
            terms.select("term", concept_id=own_id, group="expected"),
            narrower.select(own_id.alias("concept_id"), parent_id="concept_id"),
        )
        matcher = _disease_matcher(lexicon)
        concept_of |= dict(own.select("name", concept_id=own_id).iter_rows())
    broader = narrower.join(lexicon.concepts, on="concept_id")["name", "name_right"]
    return Vocabulary(lexicon, matcher, concept_of, added, dict(broader.iter_rows()))


def literature_lexicon(folder: StudyFolder, settings: Literature, facts: Facts) -> Lexicon:
    """A row with no class, as MeSH tables have gabapentin, is kept if a drug table knows it."""
    lexicon = load_lexicon(map(folder.resolve, settings.lexicons))
    rows = lexicon.left_out.filter("is_unclassified")
    names = rows.select(
        drug_id="concept_id", drug_name=pl.col("terms").list.first(), vocabulary=pl.lit("lexicon")
    )
    drugs = rows.filter(link_knowledge(facts, names).links["is_linked"]) if len(rows) else rows
    terms = drugs.select("concept_id", term="terms", group=pl.lit("chemical")).explode("term")
    left_out = lexicon.left_out.join(drugs, on="concept_id", how="anti")
    return replace(lexicon, left_out=left_out).with_concepts(terms)


def as_diseases(names: pl.Series) -> pl.DataFrame:
    """Bare names or ids, in the form that `DiseaseMatcher.link` takes."""
    return pl.DataFrame({"disease_key": names, "disease_name": names}).with_columns(
        disease_ids=pl.lit([], pl.List(pl.String))
    )


def _narrower_terms(lexicon: Lexicon, found: pl.DataFrame) -> pl.DataFrame:
    """name, concept_id, term: for each name that is only an entry term, the terms that mean it."""
    entries = lexicon.entry_terms.join(found, on="concept_id", how="semi").with_columns(
        pl.col("entry_id").fill_null(disease_words(pl.col("term")).list.join(" "))
    )
    preferred = lexicon.terms.join(found, on="concept_id", how="semi").join(
        entries, on=["concept_id", "term"], how="anti"
    )
    names = found["disease_key"]
    same = DiseaseMatcher(preferred).match_names(names)["disease_name"]
    return (
        DiseaseMatcher(entries.select("term", concept_id="entry_id"))
        .match_names(names.filter(~names.is_in(same.implode())))
        .select(name="disease_name", entry_id="concept_id")
        .join(entries, on="entry_id")
        .drop("entry_id")
        .sort(pl.all())
    )


def _disease_matcher(lexicon: Lexicon) -> DiseaseMatcher:
    """States such as ageing can be studied too, but a disorder of the same name comes first."""
    states = lexicon.terms.filter(group="physiology").with_columns(pl.col("source") + 2**20)
    return DiseaseMatcher(pl.concat([lexicon.terms.filter(group="disorder"), states]))


def _drug_concepts(lexicon: Lexicon, names: pl.DataFrame) -> dict[str, str]:
    """What the annotator reads each name as, since the abstracts get that. Else an id or a term."""
    read = (
        Annotator(lexicon)
        .annotate(names.select(doc_id="name", text="name"))
        .rename({"doc_id": "name"})
        .filter(pl.col("start") == 0, pl.col("end") == pl.col("name").str.len_chars())
        .join(names, on="name", maintain_order="left")
    )
    terms = lexicon.terms.sort("is_name", descending=True, maintain_order=True)
    listed = (
        terms.join(
            names,
            left_on=pl.col(column).str.to_lowercase(),
            right_on=pl.col("name").str.to_lowercase(),
            maintain_order="left",
        )
        for column in ("concept_id", "term")
    )
    return dict(
        pl.concat(each["name", "concept_id", "group", "expected"] for each in (read, *listed))
        .sort(pl.col("group") != pl.col("expected"), maintain_order=True)
        .unique("name", keep="first")["name", "concept_id"]
        .iter_rows()
    )
