"""The simulated diagnoses: real codes, each with an ICD-9 and an ICD-10 spelling in one CCS group.

Every condition that confounds has a CCS group to itself, so grouping codes hides none of them.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import polars as pl


class CodedCondition(NamedTuple):
    name: str
    icd9: str
    icd10: str


def _conditions(table: str) -> tuple[CodedCondition, ...]:
    rows = (line.split(maxsplit=2) for line in table.strip().splitlines())
    return tuple(CodedCondition(name, icd9, icd10) for icd9, icd10, name in rows)


DISEASE = CodedCondition("coronary artery disease", "41401", "I2510")
FRAILTY = _conditions("""
    29420 F0390 dementia
    V1588 Z9181 history of falling
    2639  E46   malnutrition
    70700 L8990 pressure ulcer
""")
CHRONIC = _conditions("""
    4019  I10    hypertension
    25000 E119   type 2 diabetes
    2724  E785   hyperlipidemia
    496   J449   chronic obstructive pulmonary disease
    311   F329   depression
    71590 M1990  osteoarthritis
    53081 K219   gastroesophageal reflux
    5859  N189   chronic kidney disease
    2449  E039   hypothyroidism
    2749  M109   gout
    49390 J45909 asthma
    4439  I739   peripheral vascular disease
""")
COMPLAINTS = _conditions("""
    7851  R002  palpitations
    7804  R42   dizziness
    78079 R5383 fatigue
    2859  D649  anemia
    5990  N390  urinary tract infection
    7242  M545  low back pain
    7840  R51   headache
    78900 R109  abdominal pain
""")
OMINOUS_COMPLAINTS = np.arange(len(COMPLAINTS)) < 4
# With `recurring_code`, each check-up codes one of these two complaints: back pain or headache.
RECURRING, NOT_RECURRING = 5, 6
ACUTE = _conditions("""
    41071 I214 myocardial infarction
    486   J189 pneumonia
    7802  R55  syncope
""")
# This one of them has a code of the disease.
INFARCTION = 0
FLARES = _conditions("""
    78650 R079  chest pain
    27669 E8770 fluid overload
""")
REMISSIONS = _conditions("""
    V6759 Z09   follow-up after treatment
    V700  Z0000 normal examination
""")
NAMED_OUTCOMES = _conditions("""
    4280  I509 heart failure
    43491 I639 stroke
    5849  N179 acute kidney injury
    5789  K922 gastrointestinal bleeding
""")
NEGATIVE_CONTROLS = _conditions("""
    7030  L600    ingrowing nail
    3804  H6120   impacted earwax
    7350  M2010   hallux valgus
    7354  M2040   hammer toe
    3540  G5600   carpal tunnel syndrome
    72743 M6740   ganglion
    72703 M6530   trigger finger
    72632 M7710   tennis elbow
    72871 M722    plantar fasciitis
    72673 M7730   calcaneal spur
    07812 B070    plantar wart
    700   L84     corns
    7062  L723    sebaceous cyst
    70219 L821    seborrheic keratosis
    7014  L910    keloid
    2149  D179    lipoma
    3732  H0019   chalazion
    37311 H00019  stye
    3674  H524    presbyopia
    3671  H5210   myopia
    37240 H11009  pterygium
    470   J342    deviated nasal septum
    5531  K429    umbilical hernia
    55090 K4090   inguinal hernia
    6851  L0591   pilonidal cyst
    5650  K602    anal fissure
    52100 K029    dental caries
    52460 M2660   jaw joint disorder
    84500 S93409A ankle sprain
    92411 S8000XA bruised knee
    84200 S63509A wrist sprain
    1330  B86     scabies
    1320  B850    head lice
    1104  B353    athlete's foot
    734   M2140   flat foot
    7286  M720    Dupuytren contracture
""")
CONFOUNDING = (DISEASE, *FRAILTY, *CHRONIC, *COMPLAINTS, *ACUTE, *FLARES, *REMISSIONS)
MAX_OUTCOMES = 100
_PREGNANCY_GROUPS = (176, 196)
_NEWBORN_GROUPS = (218, 224)


class Codebook:
    """All conditions of one simulation. Arrays hold positions in `conditions`."""

    def __init__(self, n_outcomes: int, n_controls: int, n_rare: int) -> None:
        spare_outcomes, rare = _spare_conditions()
        self.outcomes = (*NAMED_OUTCOMES, *spare_outcomes)[:n_outcomes]
        self.controls = NEGATIVE_CONTROLS[:n_controls]
        self.rare = rare[:n_rare]
        self.conditions = (*CONFOUNDING, *self.outcomes, *self.controls, *self.rare)
        self._positions = {condition: at for at, condition in enumerate(self.conditions)}

    def positions(self, conditions: tuple[CodedCondition, ...]) -> np.ndarray:
        return np.array([self._positions[condition] for condition in conditions], dtype=np.int32)


def read_ccs() -> pl.DataFrame:
    """Columns icd_version, code, ccs and ccs_label."""
    codes, groups = (
        pl.read_csv(
            (files("reindicate") / "dbt_project/reference" / name).read_bytes(), infer_schema=False
        )
        for name in ("ccs_codes.csv.gz", "ccs_groups.csv")
    )
    return codes.join(groups, on="ccs", maintain_order="left")


@cache
def _spare_conditions() -> tuple[tuple[CodedCondition, ...], tuple[CodedCondition, ...]]:
    """Further outcomes and rare codes, made by pairing the two versions within a CCS group."""
    ccs = read_ccs()
    named = (*CONFOUNDING, *NAMED_OUTCOMES, *NEGATIVE_CONTROLS)
    categories = {code[:3] for condition in named for code in condition[1:]}
    categories |= {"412", "413", "411", "I20", "I22", "I23", "I24"}
    code = pl.col("code")
    confounding_codes = [code for condition in CONFOUNDING for code in condition[1:]]
    confounding_groups = ccs.filter(code.is_in(confounding_codes))["ccs"].to_list()
    # E and V codes can be read as either version, and a prefix would match longer codes too.
    prefixes = {text[:length] for text in ccs["code"] for length in range(3, len(text))}
    free = (
        ccs.filter(
            ~code.str.slice(0, 3).is_in(list(categories)),
            ~code.str.contains("^[EV]"),
            ~code.is_in(list(prefixes)),
            ~pl.col("ccs").is_in(confounding_groups),
            ~pl.col("ccs").cast(pl.Int32).is_between(*_PREGNANCY_GROUPS),
            ~pl.col("ccs").cast(pl.Int32).is_between(*_NEWBORN_GROUPS),
        )
        .sort("code")
        .with_columns(rank=pl.int_range(pl.len()).over("icd_version", "ccs"))
    )
    pairs = (
        free.filter(pl.col("icd_version") == "9")
        .join(free.filter(pl.col("icd_version") == "10"), on=["ccs", "rank"])
        .sort("rank", pl.col("ccs").cast(pl.Int32))
    )
    spare = [
        CodedCondition(f"{label.lower()} ({icd10})", icd9, icd10)
        for label, icd9, icd10 in pairs.select("ccs_label", "code", "code_right").iter_rows()
    ]
    rare = spare[MAX_OUTCOMES:]
    order = np.random.default_rng(0).permutation(len(rare))
    return tuple(spare[:MAX_OUTCOMES]), tuple(rare[at] for at in order)
