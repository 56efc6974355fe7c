"""OMOP CDM 5.4, with a vocabulary of its own in the range of ids kept for local concepts."""

import polars as pl

from reindicate.simulation.claims import DIAGNOSES, Claims
from reindicate.simulation.clinical import LAB_LOINC, LAB_NAME, LAB_UNIT, PROCEDURES
from reindicate.simulation.world import World

MALE, FEMALE = 8507, 8532
INPATIENT_VISIT, OUTPATIENT_VISIT = 9201, 9202
CLAIM, LAB, PERCENT = 32810, 32856, 8554
PRODUCTS, NDCS, CLASSES, CONDITIONS, ICD9_CODES, ICD10_CODES, CPT_CODES, LAB_TEST = (
    2_000_000_000 + block * 1_000_000 for block in range(1, 9)
)
CPT_CONCEPTS = {code: CPT_CODES + at for at, code in enumerate(PROCEDURES)}


def clinical_tables(claims: Claims) -> dict[str, pl.DataFrame]:
    positions = [claims.visits[column].alias(f"{column}_at") for column in DIAGNOSES]
    visits = claims.coded_visits().with_columns(positions)
    tables = {
        "person": claims.people.select(
            "person_id",
            gender_concept_id=pl.when("is_male").then(MALE).otherwise(FEMALE),
            year_of_birth="birth_year",
            race_concept_id=0,
            ethnicity_concept_id=0,
            person_source_value=pl.col("person_id").cast(pl.String),
        ),
        "observation_period": claims.people.select(
            observation_period_id="person_id",
            person_id="person_id",
            observation_period_start_date="start_date",
            observation_period_end_date="end_date",
            period_type_concept_id=CLAIM,
        ),
        "death": claims.people.drop_nulls("death_date").select("person_id", "death_date"),
        "visit_occurrence": visits.select(
            visit_occurrence_id="claim_id",
            person_id="person_id",
            visit_concept_id=pl.when("is_inpatient")
            .then(INPATIENT_VISIT)
            .otherwise(OUTPATIENT_VISIT),
            visit_start_date="date",
            visit_end_date="end_date",
            visit_type_concept_id=CLAIM,
        ),
        "condition_occurrence": pl.concat(
            visits.drop_nulls(column).select(
                condition_occurrence_id=pl.col("claim_id") * len(DIAGNOSES) + at,
                person_id="person_id",
                condition_concept_id=pl.col(f"{column}_at") + CONDITIONS,
                condition_start_date="date",
                condition_type_concept_id=CLAIM,
                visit_occurrence_id="claim_id",
                condition_source_value=column,
                condition_source_concept_id=pl.col(f"{column}_at")
                + pl.when("is_icd10").then(ICD10_CODES).otherwise(ICD9_CODES),
            )
            for at, column in enumerate(DIAGNOSES)
        ),
        "drug_exposure": claims.fills.select(
            drug_exposure_id="claim_id",
            person_id="person_id",
            drug_concept_id=pl.col("product") + PRODUCTS,
            drug_exposure_start_date="date",
            drug_exposure_end_date=pl.col("date") + pl.duration(days=pl.col("days_supply") - 1),
            drug_type_concept_id=CLAIM,
            quantity="days_supply",
            days_supply="days_supply",
            drug_source_value="ndc",
            drug_source_concept_id=pl.col("product") + NDCS,
        ),
    }
    if claims.lab_tests is not None:
        concept = pl.col("procedure").replace_strict(CPT_CONCEPTS)
        tables["procedure_occurrence"] = visits.drop_nulls("procedure").select(
            procedure_occurrence_id="claim_id",
            person_id="person_id",
            procedure_concept_id=concept,
            procedure_date="date",
            procedure_type_concept_id=CLAIM,
            visit_occurrence_id="claim_id",
            procedure_source_value="procedure",
            procedure_source_concept_id=concept,
        )
        tables["measurement"] = claims.lab_tests.select(
            measurement_id="claim_id",
            person_id="person_id",
            measurement_concept_id=LAB_TEST,
            measurement_date="date",
            measurement_type_concept_id=LAB,
            value_as_number="result",
            unit_concept_id=PERCENT,
            measurement_source_value=pl.lit(LAB_LOINC),
            measurement_source_concept_id=LAB_TEST,
            unit_source_value=pl.lit(LAB_UNIT),
        )
    return tables


def vocabulary_tables(world: World) -> dict[str, pl.DataFrame]:
    formulary, codebook = world.formulary, world.codebook
    concepts: list[tuple[int, str, str, str, str, str | None, str]] = []
    maps_to: list[tuple[int, int]] = []
    ancestors: list[tuple[int, int]] = []

    for at, (name, icd9, icd10) in enumerate(codebook.conditions):
        concept = CONDITIONS + at
        concepts.append((concept, name, "Condition", "SNOMED", "Disorder", "S", f"SIM{concept}"))
        for block, vocabulary, code in (
            (ICD9_CODES, "ICD9CM", icd9),
            (ICD10_CODES, "ICD10CM", icd10),
        ):
            dotted = f"{code[:3]}.{code[3:]}".rstrip(".")
            concepts.append(
                (block + at, name, "Condition", vocabulary, "Billing code", None, dotted)
            )
            maps_to.append((block + at, concept))

    class_ids = {code: CLASSES + at for at, code in enumerate(formulary.atc["atc_code"])}
    levels = {1: "1st", 3: "2nd", 4: "3rd", 5: "4th", 7: "5th"}
    for code, name in formulary.atc.iter_rows():
        concepts.append(
            (class_ids[code], name, "Drug", "ATC", f"ATC {levels[len(code)]}", "C", code)
        )
        ancestors += [(class_ids[code[:end]], class_ids[code]) for end in levels if end < len(code)]
    for ingredient, name, code, _ in formulary.ingredients.iter_rows():
        concepts.append((int(ingredient), name, "Drug", "RxNorm", "Ingredient", "S", ingredient))
        ancestors += [(class_ids[code[:end]], int(ingredient)) for end in levels]
        maps_to.append((class_ids[code], int(ingredient)))

    for at, (ndc, drugs) in enumerate(zip(formulary.ndcs, formulary.products, strict=True)):
        product = PRODUCTS + at
        name = " / ".join(formulary.names[drug] for drug in drugs) + " Oral Tablet"
        concepts.append((product, name, "Drug", "RxNorm", "Clinical Drug", "S", str(product)))
        concepts.append((NDCS + at, name, "Drug", "NDC", "11-digit NDC", None, ndc))
        maps_to.append((NDCS + at, product))
        ancestors += [(int(formulary.ids[drug]), product) for drug in drugs]

    if world.settings.clinical_record:
        concepts += [
            (LAB_TEST, LAB_NAME, "Measurement", "LOINC", "Lab Test", "S", LAB_LOINC),
            (PERCENT, "percent", "Unit", "UCUM", "Unit", "S", LAB_UNIT),
        ]
        for code, (name, _) in PROCEDURES.items():
            concepts.append((CPT_CONCEPTS[code], name, "Procedure", "CPT4", "CPT4", "S", code))

    standard = [(concept[0], concept[0]) for concept in concepts if concept[5] == "S"]
    validity = {
        "valid_start_date": pl.date(1970, 1, 1),
        "valid_end_date": pl.date(2099, 12, 31),
        "invalid_reason": pl.lit(None, pl.String),
    }
    columns = (
        "concept_id concept_name domain_id vocabulary_id concept_class_id standard_concept "
        "concept_code"
    )
    return {
        "concept": pl.DataFrame(concepts, columns.split(), orient="row").with_columns(**validity),
        "concept_relationship": pl.DataFrame(
            maps_to + standard, ["concept_id_1", "concept_id_2"], orient="row"
        ).with_columns(relationship_id=pl.lit("Maps to"), **validity),
        "concept_ancestor": pl.DataFrame(
            ancestors + standard, ["ancestor_concept_id", "descendant_concept_id"], orient="row"
        ),
    }
