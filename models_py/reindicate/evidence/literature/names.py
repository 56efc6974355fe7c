"""The concepts that a study's names of diseases, drugs and classes stand for."""

from dataclasses import dataclass

import polars as pl

from reindicate.evidence.joint.study_knowledge import study_diseases
from reindicate.evidence.knowledge.conditions import Condition
from reindicate.evidence.text import Annotator, Lexicon
from reindicate.study import Study, StudyFolder
from reindicate.study.literature import Literature
from reindicate.terminology.diseases import DiseaseMatcher


@dataclass(frozen=True)
class Vocabulary:
    lexicon: Lexicon
    annotator: Annotator
    matcher: DiseaseMatcher
    concept_of: dict[str, str]
    """The concept id of each name in the study."""
    added: list[str]
    """Names that no lexicon has, which became concepts of their own."""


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
    annotator, matcher = Annotator(lexicon), _disease_matcher(lexicon)
    names = pl.DataFrame(
        list(groups.items()), {"name": pl.String, "expected": pl.String}, orient="row"
    )
    diseases = names.filter(expected="disorder").select(
        disease_key="name", disease_name="name", disease_ids=pl.lit([], pl.List(pl.String))
    )
    concept_of = _drug_concepts(lexicon, annotator, names.filter(pl.col("expected") != "disorder"))
    concept_of |= dict(matcher.link(diseases).drop("matched_by").iter_rows())
    added = [name for name in groups if name not in concept_of]
    if added:
        own = names.filter(pl.col("name").is_in(added)).select(
            concept_id=pl.col("name").str.to_lowercase(), term="name", group="expected"
        )
        lexicon = Lexicon(pl.concat([lexicon.terms, Lexicon.of(own).terms]), lexicon.parents)
        annotator, matcher = Annotator(lexicon), _disease_matcher(lexicon)
        concept_of |= dict(own.select("term", "concept_id").iter_rows())
    return Vocabulary(lexicon, annotator, matcher, concept_of, added)


def _disease_matcher(lexicon: Lexicon) -> DiseaseMatcher:
    """States such as ageing can be studied too, but a disorder of the same name comes first."""
    states = lexicon.terms.filter(group="physiology").with_columns(pl.col("source") + 2**20)
    return DiseaseMatcher(pl.concat([lexicon.terms.filter(group="disorder"), states]))


def _drug_concepts(lexicon: Lexicon, annotator: Annotator, names: pl.DataFrame) -> dict[str, str]:
    """What the annotator reads each name as, since the abstracts get that. Else an id or a term."""
    read = (
        annotator.annotate(names.select(doc_id="name", text="name"))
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
