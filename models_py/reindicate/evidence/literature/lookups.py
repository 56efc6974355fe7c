"""Questions put to the latest published literature run."""

import difflib
from dataclasses import dataclass

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder, load_study

CAUTION = "The direction is read by a program, and some harms are missed. Read the abstracts."
SIDE_EFFECT = (
    "Abstracts write of it as a side effect, so only drugs that are said or listed to treat it "
    "are ranked"
)
HEADINGS = {"drug_name": "Drug", "disease_name": "Disease"}
N_SUGGESTIONS = 3
Tables = dict[str, pl.DataFrame]


@dataclass(frozen=True)
class Lookup:
    """Each question takes a name, synonym or id, and returns tables under their titles."""

    results: DuckDBPyConnection
    folder: StudyFolder
    top: int

    def similar_drugs(self, drug: str) -> Tables:
        rows = self._rows("drug_neighbours", "drug", drug).sort("rank").head(self.top)
        similarity = pl.col("similarity").round(3)
        lines = rows.select(Rank="rank", Drug="neighbour_name", Similarity=similarity)
        return {f"Drugs most like {rows['drug_name'][0]}": lines}

    def drugs_for(self, disease: str) -> Tables:
        rows = self._rows("literature_rankings", "disease", disease)
        return drug_tables(rows, self._harms("disease_id", rows), self.top)

    def diseases_for(self, drug: str) -> Tables:
        rows = self._rows("literature_rankings", "drug", drug)
        name = rows["drug_name"][0]
        tables = {
            f"Diseases closest to {name}": _lines(rows, "disease_rank", "disease_name", self.top),
            f"Set apart: {name} may cause these, or is contraindicated": _harm_lines(
                self._harms("drug_id", rows), "disease_name", self.top
            ),
        }
        return _filled(tables)

    def _harms(self, key: str, rows: pl.DataFrame) -> pl.DataFrame:
        query = f"from latest_literature_harms where {key} = ?"
        return self.results.sql(query, params=[rows[key][0]]).pl()

    def _rows(self, mart: str, kind: str, wanted: str) -> pl.DataFrame:
        known, view = pl.DataFrame(), f"latest_{mart}"
        if self.results.sql("from duckdb_views() where view_name = ?", params=[view]).fetchall():
            query = f"select distinct {kind}_id as id, {kind}_name as name from {view} order by all"
            known = self.results.sql(query).pl()
        if known.is_empty():
            raise ReindicateError(
                "the results hold no such table; run `reindicate literature rank`"
            )
        wanted = " ".join(wanted.split())
        found = _spelled(known, wanted)
        key = found["id"][0] if len(found) else self._id_of_synonym(known, kind, wanted)
        return self.results.sql(f"from {view} where {kind}_id = ?", params=[key]).pl()

    def _id_of_synonym(self, known: pl.DataFrame, kind: str, wanted: str) -> str:
        """Raises the reason why the run has nothing under this name."""
        subjects = self.results.sql("from latest_literature_subjects order by kind, id").pl()
        is_kind = (pl.col("kind") == "disease") == (kind == "disease")
        found = _spelled(subjects, wanted).sort(~is_kind, maintain_order=True)
        if found.is_empty():
            concept_id, drug_key = _resolve(self.folder, kind, wanted)
            if concept_id in known["id"]:
                return str(concept_id)
            found = subjects.filter(
                pl.col("id").eq_missing(concept_id)
                | (pl.col("drug_key") == pl.lit(drug_key, pl.String))
            )
            if found.is_empty() and concept_id:
                # Runs of earlier releases did not record why.
                why = "no abstract names it" if len(subjects) else "the run did not rank it"
                raise ReindicateError(f"the lexicon has {wanted!r}, but {why}")
        if found.is_empty():
            raise ReindicateError(
                f"no lexicon of the study has a {kind} named {wanted!r}; {_advice(known, wanted)}"
            )
        subject = found.row(0, named=True)
        if subject["id"] in known["id"]:
            return subject["id"]
        if found.head(1).filter(is_kind).is_empty():
            raise ReindicateError(f"{subject['name']} is not a {kind}")
        reason = subject["left_out_because"] or "it is not on the map"
        raise ReindicateError(f"the run left out {subject['name']}: {reason}")


def drug_tables(rankings: pl.DataFrame, harms: pl.DataFrame, top: int) -> Tables:
    """The top drugs and the harms of one disease."""
    name, drugs = rankings["disease_name"][0], rankings.filter(level="ingredient")
    title = f"Drugs closest to {name}"
    if is_side_effect(drugs):
        title += f". {SIDE_EFFECT}"
    elif not drugs["is_candidate"].any():
        title += " (none is convincing enough to be a candidate)"
    apart = {
        f"Set apart: may cause {name}, or contraindicated": _harm_lines(harms, "drug_name", top)
    }
    lines = _lines(drugs, "rank", "drug_name", top)
    # With no drug to list, the title is still the answer.
    return {title: lines if len(lines) else pl.DataFrame()} | _filled(apart)


def is_side_effect(rankings: pl.DataFrame) -> bool:
    """Only for a side effect does a drug go unranked that is no harm."""
    return not rankings.filter(pl.col("rank").is_null(), ~pl.col("is_harm")).is_empty()


def _filled(tables: Tables) -> Tables:
    return {title: lines for title, lines in tables.items() if len(lines)}


def _lines(rankings: pl.DataFrame, rank: str, name: str, top: int) -> pl.DataFrame:
    # Past the top 15 only some pairs are kept, and a list with gaps would mislead.
    is_leading = pl.col(rank) == pl.int_range(1, pl.len() + 1)
    leading = rankings.drop_nulls(rank).sort(rank).filter(is_leading).head(top)
    return leading.select(
        pl.col(rank).alias("Rank"),
        pl.col(name).alias(HEADINGS[name]),
        pl.col("z_score").cast(pl.Float64).round(2).alias("z"),
        _yes("is_candidate").alias("Candidate"),
        _direction().alias("Direction"),
        pl.format("{}%", (100 * pl.col("top_15_share")).round().cast(pl.Int32)).alias("In top 15"),
        pl.col("n_shared_abstracts").alias("Abstracts with both"),
        _yes("is_known_indication").alias("Known use"),
    )


def _harm_lines(harms: pl.DataFrame, name: str, top: int) -> pl.DataFrame:
    leading = harms.sort(-pl.col("n_shared_abstracts"), name).head(top)
    return leading.select(
        pl.col(name).alias(HEADINGS[name]),
        _direction().alias("Direction"),
        _yes("is_contraindicated").alias("Contraindicated"),
        pl.col("n_shared_abstracts").alias("Abstracts with both"),
    )


def _yes(flag: str) -> pl.Expr:
    return pl.when(flag).then(pl.lit("yes")).otherwise(pl.lit(""))


def _direction() -> pl.Expr:
    return pl.concat_str("direction", "analogue_name", separator=", like ", ignore_nulls=True)


def _spelled(subjects: pl.DataFrame, wanted: str) -> pl.DataFrame:
    return subjects.filter(
        pl.any_horizontal(pl.col("id", "name").str.to_lowercase() == wanted.lower())
    )


def _resolve(folder: StudyFolder, kind: str, wanted: str) -> tuple[str | None, str | None]:
    """The concept id that study.yml would give the name, and its drug_key in the drug tables."""
    # These load slowly, and most questions need none of them.
    from reindicate.evidence.knowledge import link_knowledge
    from reindicate.evidence.literature.names import literature_lexicon, resolve_names
    from reindicate.evidence.literature.subjects import literature_facts

    study = load_study(folder.study_file)
    if study.literature is None or not study.literature.lexicons:
        return None, None
    facts = literature_facts(folder, study, study.literature)
    vocabulary = resolve_names(
        literature_lexicon(folder, study.literature, facts),
        {wanted: "disorder" if kind == "disease" else "chemical"},
    )
    if wanted in vocabulary.broader:
        raise ReindicateError(
            f"the lexicon files {wanted!r} under the broader {vocabulary.broader[wanted]!r}; "
            "look that up, or add the name to literature.diseases and rank again"
        )
    if not vocabulary.added:
        return vocabulary.concept_of[wanted], None
    if kind == "disease":
        return None, None
    asked = pl.DataFrame({"drug_id": wanted, "drug_name": wanted, "vocabulary": "lookup"})
    return None, link_knowledge(facts, asked).links["drug_key"].item()


def _advice(known: pl.DataFrame, wanted: str) -> str:
    names, spelling = [name.lower() for name in known["name"]], wanted.lower()
    containing = sorted((name for name in names if spelling in name), key=len)
    by_initials = [name for name in names if "".join(w[0] for w in name.split()) == spelling]
    close = [*by_initials, *difflib.get_close_matches(spelling, names), *containing]
    suggested = list(dict.fromkeys(close))[:N_SUGGESTIONS]
    return f"did you mean {' or '.join(map(repr, suggested))}?" if close else "check its spelling"
