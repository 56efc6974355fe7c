"""One place for each drug: its trials, label, literature, analogues and off-label use."""

from urllib.parse import quote_plus

from markupsafe import Markup

from reindicate.evidence.literature.map_page import FILE_NAME as DRUG_MAP
from reindicate.report import blocks, formats, holdout
from reindicate.report.blocks import Column, element, note, part, table
from reindicate.report.drug_index import Drug
from reindicate.report.formats import Row, label, number, whole
from reindicate.report.published import Published
from reindicate.report.screen import Screen, Trial
from reindicate.report.sections.citations import pair_evidence
from reindicate.report.sections.literature import CAUTION
from reindicate.report.sections.trial_table import DIFFERENCE, VERDICT

N_ANALOGUES = 10
# A study may name hundreds of diseases. A drug's page has the closest.
MAX_DISEASES = 25


def drug_panels(published: Published, screen: Screen | None) -> list[Markup]:
    """For the drugs linked so far, so it is called after all else is written."""
    pages = _DrugPages(published, screen)
    return [pages.panel(drug) for drug in list(published.drugs.linked.values())]


class _DrugPages:
    def __init__(self, published: Published, screen: Screen | None) -> None:
        self._published, self._screen, self._drugs = published, screen, published.drugs
        self._have_pages = set(self._drugs.linked)
        self._tried: dict[str, list[Trial]] = {}
        for trial in screen.trials if screen else []:
            drug = self._drugs.find("screen", trial["drug_id"])
            if drug and trial["level"] == "ingredient":
                self._tried.setdefault(drug.key, []).append(trial)
        self._standings = published.grouped("candidate_evidence", ("drug_key",), "disease")
        self._rankings = self._by_drug("literature", "literature_rankings", "z_score")
        self._citations = self._by_drug("literature", "literature_citations", "position")
        self._analogues = self._by_drug("literature", "drug_neighbours", "rank")
        self._uses = self._by_drug("offlabel", "offlabel_pairs", "indication_name")

    def panel(self, drug: Drug) -> Markup:
        return blocks.panel(
            drug.anchor,
            element("header", element("h2", drug.name)),
            element("p", "All that this report has on the drug.", style="note about"),
            *map(self._standing, self._standings.get((drug.key,), [])),
            self._trials(drug),
            self._literature(drug),
            self._neighbours(drug),
            self._offlabel(drug),
        )

    def _by_drug(self, kind: str, name: str, order: str) -> dict[str, list[Row]]:
        """A table's rows for the drugs that have a page, by drug_key."""
        frame = self._published.frame(name)
        keys = {
            each: drug.key for drug in self._drugs.linked.values() for each in drug.ids_in(kind)
        }
        grouped: dict[str, list[Row]] = {}
        if frame.height:
            wanted = frame.filter(frame["drug_id"].is_in(list(keys)))
            for row in wanted.sort(order, "drug_id").iter_rows(named=True):
                grouped.setdefault(keys[row["drug_id"]], []).append(row)
        return grouped

    def _mention(self, drug: Drug | None, text: str) -> str:
        """Pages that linked to new drugs would bring in every drug, one analogue at a time."""
        return blocks.link(drug.anchor, text) if drug and drug.key in self._have_pages else text

    def _standing(self, row: Row) -> Markup:
        nearest = row["nearest_treatment"]
        known = {
            "Label": row["label_status"] and label(row["label_status"]),
            "Listed for": row["indication"],
            "Nearest known treatment": nearest
            and element(
                "span",
                self._mention(self._drugs.named(nearest), nearest),
                f" ({number(row['nearest_similarity'])} by {label(row['nearest_basis'])})",
            ),
            "Pre-clinical rank": row["preclinical_rank"]
            and f"{row['preclinical_rank']:,} of {whole(row['n_preclinical_ranked'])}",
        }
        return part(
            f"For {row['disease']}",
            element(
                "p",
                f"Place {row['position']:,} in the evidence table. ",
                blocks.prose(row["reason"]),
            ),
            blocks.facts((name, value) for name, value in known.items() if value),
        )

    def _trials(self, drug: Drug) -> Markup:
        if self._screen is None:
            return blocks.NOTHING
        columns = [
            Column("Outcome", lambda row: blocks.link(row["trial"].anchor, row["outcome"])),
            Column("Analysis", lambda row: row["trial"].analysis),
            VERDICT,
            DIFFERENCE,
        ]
        trials = [trial.row for trial in self._tried.get(drug.key, [])]
        tested = (
            note(f"{formats.sentence_case(trial['outcome'])}. {holdout.in_words(row)}")
            for trial, row in self._screen.confirmations.items()
            if trial in self._tried.get(drug.key, [])
        )
        return part("Trials", table(columns, trials) or note("It was not tried."), *tested)

    def _literature(self, drug: Drug) -> Markup:
        if "literature" not in self._published.runs:
            return blocks.NOTHING
        citations = self._citations.get(drug.key, [])
        studied = [row for row in self._rankings.get(drug.key, []) if row["is_study_disease"]]
        pairs = [
            pair_evidence(
                row, [each for each in citations if each["disease_id"] == row["disease_id"]]
            )
            for row in studied[:MAX_DISEASES]
        ]
        unranked = note(
            "It was not ranked for the study's diseases: too few abstracts may name it."
        )
        return part("Literature", *(pairs or [unranked]), explanation=CAUTION if pairs else "")

    def _neighbours(self, drug: Drug) -> Markup:
        rows = self._analogues.get(drug.key, [])[:N_ANALOGUES]
        if not rows:
            return blocks.NOTHING
        names = Markup(", ").join(
            self._mention(
                self._drugs.find("literature", row["neighbour_id"]), row["neighbour_name"]
            )
            for row in rows
        )
        on_map = Markup('<a href="{}#{}">See it on the drug map</a>.').format(
            DRUG_MAP, quote_plus(rows[0]["drug_name"])
        )
        return part(
            "Analogues",
            element("p", names, ". ", on_map),
            explanation="The drugs that are written about most like it, nearest first.",
        )

    def _offlabel(self, drug: Drug) -> Markup:
        if "offlabel" not in self._published.runs:
            return blocks.NOTHING
        rows = self._uses.get(drug.key, [])
        columns = [
            Column("Used for", "indication_name", style="name"),
            Column("Probability", "probability", lambda value: number(value, 3)),
            Column("Patients", "n_patients", formats.count),
        ]
        findings = table(columns, [row for row in rows if row["is_finding"]])
        listed = [
            row["indication_name"] for row in rows if row["label_status"] in ("approved", "known")
        ]
        return part(
            "Off-label use",
            findings or note("No off-label use was found."),
            note(f"Its known uses in these data: {'; '.join(listed)}." if listed else ""),
        )
