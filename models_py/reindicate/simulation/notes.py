"""Simulated clinical notes, with the lexicon and knowledge tables that go with them."""

import random
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from reindicate.simulation.note_practice import Drug, Practice
from reindicate.study.folder import SIMULATION_MARKER

FIRST_DAY = date(2015, 1, 1)
N_DAYS = 5 * 365

_PRESCRIBED = (
    "Start {drug} for {condition}.",
    "{condition}: begin {drug} 10 mg daily.",
    "Assessment is {condition}. Prescribed {drug}.",
    "No improvement in {condition} with rest alone. Will try {drug}.",
    "{condition}, not well controlled.\n- {drug} 2.5 mg b.i.d.",
)
_CONTINUED = (
    "{condition} is stable on {drug}.",
    "Follow-up of {condition}. Continue {drug}.",
    "Refilled {drug}.",
)
_UNTREATED = ("Presents with {condition}.", "Seen for {condition}.", "Reports {condition}.")
_SIDE_EFFECT = (
    "Developed {condition} since starting {drug}.",
    "New {condition}. Takes {drug}.",
    "Complains of {condition}, possibly from {drug}.",
)
_NEGATED = (
    "Denies {condition}.",
    "No evidence of {condition} on exam.",
    "{condition} was ruled out.",
    "Negative for {condition}.",
    "She has not had any {condition}.",
)
_IN_FAMILY = (
    "Mother had {condition}.",
    "Family history of {condition}.",
    "\nFAMILY HISTORY:\n{condition}\n\n",
    "{condition} in his brother.",
)


def write_simulated_notes(
    directory: Path,
    drug_names: Sequence[str] = (),
    disease: str | None = None,
    seed: int = 0,
    n_people: int = 6000,
) -> dict[str, list[str] | str]:
    """Write notes, what `reindicate offlabel` needs to read them, and `truth.csv`.

    Returns the `offlabel` section of a study.yml beside `directory`. The named drugs are among
    those prescribed, and the first of them is used off-label for the disease.
    """
    generator = random.Random(seed)
    practice = Practice(generator, drug_names, disease)
    notes = [
        (person_id, FIRST_DAY + timedelta(day), text)
        for person_id in range(1, n_people + 1)
        for day, text in _Patient(practice, generator).notes()
    ]
    directory.mkdir(parents=True, exist_ok=True)
    pl.DataFrame(notes, ["person_id", "note_date", "note_text"], orient="row").write_parquet(
        directory / "notes.parquet"
    )
    for name, table in practice.tables().items():
        table.write_csv(directory / f"{name}.csv")
    (directory / SIMULATION_MARKER).write_text("These notes, drugs and uses are invented.\n")
    return {
        "notes": [f"{directory.name}/notes.parquet"],
        **{
            name: [f"{directory.name}/{name}.csv"]
            for name in ("lexicons", "products", "known_uses", "drugs")
        },
        "severity": f"{directory.name}/severity.csv",
    }


class _Patient:
    def __init__(self, practice: Practice, generator: random.Random) -> None:
        self.practice = practice
        self.random = generator
        self.sentences: dict[int, list[str]] = {}
        self.problems: list[tuple[int, str]] = []
        self.medications: list[tuple[int, Drug]] = []

    def notes(self) -> Iterator[tuple[int, str]]:
        for condition in self.practice.draw_conditions():
            self._fall_ill(condition)
        for day, sentences in sorted(self.sentences.items()):
            yield day, " ".join(sentences) + self._background(day)

    def _fall_ill(self, condition: str) -> None:
        onset = self.random.randrange(N_DAYS)
        self.problems.append((onset, condition))
        drug = self.practice.draw_treatment(condition)
        start = onset + self.random.choice([0, 0, 1, 14, 60])
        if drug is None or start > onset:
            self._write(onset, _UNTREATED, condition)
        if drug is None:
            return
        self.medications.append((start, drug))
        self._write(start, _PRESCRIBED, condition, drug)
        # Prescribers check for the drug's contraindication, and ask about the family.
        if self.random.random() < 0.7:
            self._write(start, _NEGATED, drug.ruled_out)
        if self.random.random() < 0.5:
            self._write(start, _IN_FAMILY, drug.asked_in_family)
        if self.random.random() < 0.5:
            self._write(start + self.random.randrange(30, 200), _CONTINUED, condition, drug)
        if self.random.random() < 0.25:
            self._write(start + self.random.randrange(3, 90), _SIDE_EFFECT, drug.side_effect, drug)

    def _write(
        self, day: int, templates: Sequence[str], condition: str, drug: Drug | None = None
    ) -> None:
        sentence = self.random.choice(templates).format(
            condition=self.practice.draw_wording(condition),
            drug=drug and self.random.choice(drug.wordings),
        )
        self.sentences.setdefault(day, []).append(sentence[0].upper() + sentence[1:])

    def _background(self, day: int) -> str:
        """Lists that name drugs and conditions together without linking them."""
        lists = {
            "PAST MEDICAL HISTORY": [name for since, name in self.problems if since < day],
            "MEDICATIONS": [drug.name for since, drug in self.medications if since < day],
        }
        return "".join(
            f"\n\n{heading}: {', '.join(names)}."
            for heading, names in lists.items()
            if names and self.random.random() < 0.6
        )
