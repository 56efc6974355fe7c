"""Invented drugs, their classes and the products that carry them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from reindicate.simulation.conditions import CHRONIC, CodedCondition

CLASS_SIZE = 4
AREA_SIZE = 8
STRENGTHS = 2
# OMOP keeps ids above two billion for local concepts.
FIRST_INGREDIENT_ID = 2_000_000_001

_ONSETS = "bel cor dav fen gal hem jor kel lum mir nav pel tor".split()  # noqa: SIM905
_MIDDLES = [vowel + consonant for consonant in "rvlxn" for vowel in "oaieu"]
_ENDINGS = (  # noqa: SIM905
    "vex dane tiq zorin pax mune lith bant crel dox fane gast kine mox nith prel quin rast "
    "sume wick"
).split()
# No real ATC code starts with these.
_MAIN_GROUPS = "XYZ"


@dataclass(frozen=True)
class Formulary:
    """Drug `i` has the same name, id, class and indication whatever the seed and size."""

    size: int

    @cached_property
    def names(self) -> list[str]:
        return [
            _ONSETS[drug % len(_ONSETS)] + _stem(drug // CLASS_SIZE) for drug in range(self.size)
        ]

    @cached_property
    def ids(self) -> list[str]:
        return [str(FIRST_INGREDIENT_ID + drug) for drug in range(self.size)]

    @cached_property
    def classes(self) -> np.ndarray:
        return np.arange(self.size) // CLASS_SIZE

    @cached_property
    def areas(self) -> np.ndarray:
        """ATC level 2: two classes for one indication."""
        return np.arange(self.size) // AREA_SIZE

    @cached_property
    def indications(self) -> list[CodedCondition]:
        return [CHRONIC[area % len(CHRONIC)] for area in self.areas]

    @cached_property
    def fixed_pairs(self) -> list[tuple[int, int]]:
        """Pairs that are also sold as one product."""
        return [(first, first + CLASS_SIZE) for first in range(0, self.size - CLASS_SIZE, 16)]

    @cached_property
    def companions(self) -> list[tuple[int, int]]:
        """Pairs of which one is often added to the other."""
        half = self.size // 2
        return [(first, first + half) for first in range(2, half, 8)] or [(1, 3)]

    @cached_property
    def ingredients(self) -> pl.DataFrame:
        codes = []
        for drug in range(self.size):
            main, area = divmod(drug // AREA_SIZE, 99)
            letter = "AB"[drug // CLASS_SIZE % 2]
            codes.append(f"{_MAIN_GROUPS[main]}{area + 1:02}A{letter}{drug % CLASS_SIZE + 1:02}")
        return pl.DataFrame(
            {
                "ingredient_id": self.ids,
                "ingredient_name": self.names,
                "atc_code": codes,
                "indication": [condition.name for condition in self.indications],
            }
        )

    @cached_property
    def atc(self) -> pl.DataFrame:
        names = {}
        for drug, (_, name, code, indication) in enumerate(self.ingredients.iter_rows()):
            names[code[:1]] = "simulated drugs"
            names[code[:3]] = f"simulated drugs for {indication}"
            names[code[:4]] = f"simulated oral drugs for {indication}"
            names[code[:5]] = f"{_stem(drug // CLASS_SIZE)} drugs"
            names[code] = name
        return pl.DataFrame({"atc_code": list(names), "atc_name": list(names.values())})

    @cached_property
    def products(self) -> list[tuple[int, ...]]:
        """Each product's drugs: every strength of each drug, then the fixed pairs."""
        singles = [(drug,) for drug in range(self.size) for _ in range(STRENGTHS)]
        return [*singles, *self.fixed_pairs]

    @cached_property
    def ndcs(self) -> pl.Series:
        return pl.Series([f"00000{product + 1:04}01" for product in range(len(self.products))])

    @cached_property
    def ndc_ingredient(self) -> pl.DataFrame:
        rows = [
            (ndc, self.ids[drug], self.names[drug])
            for ndc, drugs in zip(self.ndcs, self.products, strict=True)
            for drug in drugs
        ]
        return pl.DataFrame(rows, ["ndc", "ingredient_id", "ingredient_name"], orient="row")


def _stem(drug_class: int) -> str:
    lap, middle = divmod(drug_class, len(_MIDDLES))
    return _MIDDLES[middle] + _ENDINGS[(middle + lap) % len(_ENDINGS)]
