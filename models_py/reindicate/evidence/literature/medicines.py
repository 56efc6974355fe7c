"""Which of the chemicals in the abstracts are medicines."""

import polars as pl

from reindicate.evidence.joint.labels import MIN_DRUGS_OF_FULL_TABLE
from reindicate.evidence.knowledge import DrugKnowledge
from reindicate.terminology.drug_names import with_name_keys

# Drug tables list many of these as approved, but abstracts mostly name them as something that was
# measured, breathed, eaten or used in a laboratory.
NOT_MEDICINES = {
    "a gas": (
        "oxygen, nitrogen, hydrogen, helium, xenon, argon, ozone, carbon dioxide, carbon monoxide, "
        "nitric oxide, ammonia"
    ),
    "an element or electrolyte": (
        "sodium, potassium, calcium, magnesium, chloride, chlorine, phosphorus, phosphate, iron, "
        "zinc, copper, iodine, sulfur, selenium, manganese, chromium, cobalt, aluminum, carbon, "
        "bicarbonate, sodium chloride, potassium chloride, silicon dioxide"
    ),
    "a nutrient or metabolite": (
        "alanine, arginine, asparagine, aspartic acid, citrulline, cysteine, cystine, "
        "glutamic acid, glutamine, glycine, histidine, homocysteine, hydroxyproline, isoleucine, "
        "leucine, lysine, methionine, ornithine, phenylalanine, proline, serine, taurine, "
        "threonine, tryptophan, tyrosine, valine, glucose, dextrose, fructose, galactose, lactose, "
        "maltose, mannose, sucrose, xylose, starch, glycogen, glycerol, glycerin, inositol, "
        "choline, biotin, beta carotene, cholesterol, arachidonic acid, linoleic acid, oleic acid, "
        "palmitic acid, acetic acid, citric acid, lactic acid, oxalic acid, pyruvic acid, "
        "succinic acid, uric acid, urea, creatine, creatinine, phosphocreatine, bilirubin, "
        "glutathione, adenine, adenosine triphosphate, adenosine diphosphate, "
        "adenosine monophosphate, cyclic AMP, NAD, NADH, coenzyme A, hyaluronic acid, "
        "eicosapentaenoic acid, docosahexaenoic acid, linolenic acid, salicylic acid"
    ),
    "a messenger of the body": (
        "acetylcholine, dopamine, norepinephrine, histamine, serotonin, gamma-aminobutyric acid, "
        "aldosterone, androstenedione, corticosterone, dehydroepiandrosterone, "
        "dehydroepiandrosterone sulfate, estrone, angiotensin II, renin, bradykinin, "
        "cholecystokinin, gastrin, secretin, somatostatin, gonadotropin-releasing hormone, "
        "chorionic gonadotropin, parathyroid hormone, prolactin, leptin, thyroglobulin, "
        "dinoprostone, dinoprost, fibrinolysin, insulin, insulin human"
    ),
    "a solvent or reagent": (
        "water, ethanol, methanol, acetone, phenol, formaldehyde, hydrogen peroxide, "
        "dimethyl sulfoxide, edetic acid, inulin, evans blue, indocyanine green, ouabain"
    ),
    "a drug of abuse": "heroin, phencyclidine, lysergic acid diethylamide",
}
# MeSH names the hormone or the family, and drug tables name the product.
PRODUCT_NAMES = {
    "Insulin": "insulin human",
    "Thyroxine": "levothyroxine",
    "Erythropoietin": "epoetin alfa",
    "Vitamin B 12": "cyanocobalamin",
    "Gentamicins": "gentamicin",
}
# Tests, solvents, contrast media, tracers and ophthalmic dyes.
DIAGNOSTIC_ATC = r"(?i)^(V04|V07|V08|V09|S01J)"
# The same by class or name, for those that have no ATC code.
DIAGNOSTIC_WORDS = r"(?i)\b(contrast|radioactive diagnostic|radioopaque|technetium|indium)\b"
UNAPPROVED = ("experimental", "investigational", "illicit", "vet_approved", "unapproved")


def reason_not_a_drug(
    knowledge: DrugKnowledge, has_drug_tables: bool, medicines_only: bool
) -> pl.Expr:
    """Why the substance with this `drug_key` is not ranked, or null if it is."""

    def is_among(drugs: pl.DataFrame) -> pl.Expr:
        return pl.col("drug_key").is_in(drugs["drug_key"].implode())

    def is_marked(*marks: str) -> pl.Expr:
        return is_among(approvals.filter(pl.col("value").str.to_lowercase().is_in(marks)))

    approvals = knowledge.properties.filter(kind="approval")
    codes = knowledge.properties.filter(kind="atc")
    lists_all = has_drug_tables or knowledge.uses["drug_key"].n_unique() >= MIN_DRUGS_OF_FULL_TABLE
    parents = with_name_keys(knowledge.links, "drug_name")
    reasons = {}
    for kind, names in NOT_MEDICINES.items() if medicines_only else ():
        listed = with_name_keys(pl.DataFrame({"name": names.split(", ")}), "name")
        reasons[f"it is mostly written of as {kind}"] = is_among(
            parents.join(listed, on="parent_key", how="semi")
        )
    reasons["it is in no drug table"] = ~pl.col("is_linked") & lists_all
    if medicines_only:
        is_diagnostic = pl.col("value").str.contains(DIAGNOSTIC_ATC).all().over("drug_key")
        categories = knowledge.properties.filter(kind="category")
        is_tracer = is_among(categories.filter(pl.col("value").str.contains(DIAGNOSTIC_WORDS)))
        is_tracer |= is_among(parents.filter(pl.col("drug_name").str.contains(DIAGNOSTIC_WORDS)))
        is_approved, has_use = (
            is_marked("approved"),
            is_among(knowledge.uses.filter("is_known_use")),
        )
        # Where tables list the approved drugs, one that they pass over needs an ATC code or a use.
        is_passed_over = ~is_among(codes) & (len(approvals) >= MIN_DRUGS_OF_FULL_TABLE)
        reasons |= {
            "it is no treatment": is_among(codes.filter(is_diagnostic))
            | (is_tracer & ~is_among(codes))
            | is_marked("not_a_treatment"),
            "it was withdrawn": is_marked("withdrawn") & ~is_approved,
            "it is a supplement with no known use": is_marked("nutraceutical") & ~has_use,
            "no table has it as approved": ~is_approved
            & ~has_use
            & (is_marked(*UNAPPROVED) | is_passed_over),
        }
    return pl.coalesce(pl.when(applies).then(pl.lit(why)) for why, applies in reasons.items())
