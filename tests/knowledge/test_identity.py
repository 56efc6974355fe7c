import random

import polars as pl
import pytest

from reindicate.evidence.knowledge import Facts, link_knowledge, load_knowledge, read_facts
from reindicate.evidence.knowledge.facts import STATEMENTS
from reindicate.evidence.knowledge.identity import link_records


def statements_of(sources):
    rows = [
        (source, str(number), kind, value)
        for source, records in sources.items()
        for number, record in enumerate(records)
        for kind, values in record.items()
        for value in values.split("|")
    ]
    return pl.DataFrame(rows, STATEMENTS, orient="row")


def are_linked(first, second, **others):
    keys = link_records(statements_of({"first": [first], "second": [second], **others}))
    return keys.filter(pl.col("source").is_in(["first", "second"]))["drug_key"].n_unique() == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Metformin Hydrochloride", "metformin"),
        ("ethinyl estradiol", "ETHINYLESTRADIOL"),
        ("Cétuximab", "cetuximab"),
        ("atorvastatin calcium trihydrate", "atorvastatin"),
        ("metoprolol succinate", "metoprolol tartrate"),
        ("valproic acid", "valproate sodium"),
    ],
)
def test_spellings_and_salts_are_one_drug(first, second):
    assert are_linked({"name": first}, {"name": second})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("sodium chloride", "sodium citrate"),
        ("calcium acetate", "calcium"),
        ("ferrous fumarate", "ferrous citrate"),
        ("dimethyl fumarate", "dimethyl sulfate"),
        ("isosorbide mononitrate", "isosorbide dinitrate"),
        ("edetate disodium", "edetate calcium disodium"),
        ("adenosine phosphate", "adenosine"),
        ("(+)-menthol", "(-)-menthol"),
        ("1,2-dichloride", "12-dichloride"),
    ],
)
def test_similar_names_of_different_drugs_stay_apart(first, second):
    assert not are_linked({"name": first}, {"name": second})


def test_synonyms_identifiers_and_cross_references_link():
    aspirin = {"name": "aspirin", "id": "rxnorm:1191"}
    assert are_linked(aspirin, {"name": "acetylsalicylic acid", "synonym": "Aspirin"})
    assert are_linked(aspirin, {"name": "acetylsalicylic acid", "id": "rxnorm:1191"})
    assert are_linked(aspirin, {"name": "acetylsalicylic acid", "xref": "rxnorm:1191"})
    assert are_linked(aspirin, {"id": "rxnorm:1191"})


def test_a_source_that_lists_two_drugs_overrules_any_link_between_them():
    prodrug = {"name": "etretinate", "xref": "drugbank:db1", "synonym": "acitretin"}
    drug = {"name": "acitretin", "id": "drugbank:db1"}
    both = [{"name": "etretinate", "id": "x:1"}, {"name": "acitretin", "id": "x:2"}]
    assert are_linked(prodrug, drug)
    assert not are_linked(prodrug, drug, third=both)


def test_an_isomer_or_a_class_is_not_taken_for_its_synonym():
    assert not are_linked(
        {"name": "citalopram", "synonym": "Escitalopram"}, {"name": "escitalopram"}
    )
    assert not are_linked(
        {"name": "chiniofon", "xref": "mesh:d1"}, {"name": "Hydroxyquinolines", "id": "mesh:d1"}
    )


def test_a_brand_of_two_drugs_links_to_neither():
    drugs = [
        {"name": "amoxicillin", "id": "x:1", "synonym": "Augmentin"},
        {"name": "clavulanate", "id": "x:2", "synonym": "Augmentin"},
    ]
    keys = link_records(statements_of({"bank": drugs, "claims": [{"name": "augmentin"}]}))
    assert keys["drug_key"].n_unique() == 3


@pytest.mark.parametrize("seed", range(20))
def test_random_links_never_join_drugs_of_one_source_and_ignore_row_order(seed):
    generator = random.Random(seed)
    names = [f"drug{letter}x" for letter in "abcdefghijklmnopqr"]
    sources = {
        source: [
            {
                "name": name,
                "id": f"{source}:{name}",
                "synonym": generator.choice(names),
                "xref": f"{generator.choice('pqr')}:{generator.choice(names)}",
            }
            for name in generator.sample(names, 6)
        ]
        for source in "pqr"
    }
    statements = statements_of(sources)
    keys = link_records(statements).sort("source", "record")
    assert not keys.select("source", "drug_key").is_duplicated().any()
    shuffled = statements.sample(fraction=1, shuffle=True, seed=seed)
    assert link_records(shuffled).sort("source", "record").equals(keys)


def test_a_file_s_own_numbers_are_not_taken_for_ingredient_ids(tmp_path):
    (tmp_path / "named.csv").write_text("drug_id,drug,disease\n1,belorvex,gout\n")
    (tmp_path / "bare.csv").write_text("drug_id,disease\n2,gout\n")
    claims = pl.DataFrame({"drug_id": ["1", "2"], "drug_name": ["galardane", "fenorvex"]})
    knowledge = load_knowledge([tmp_path], claims)
    assert knowledge.links["is_linked"].to_list() == [False, True]
    assert knowledge.n_unlinked == 1


def test_no_files_and_no_drugs_give_empty_tables():
    assert link_knowledge(Facts.concat([])).uses.is_empty()


def test_links_between_published_tables_agree_with_unii_codes(shared_data):
    """UNII codes play no part in linking."""
    central = shared_data / "drugs/drugcentral/identifiers.tsv.gz"
    bank = shared_data / "drugs/drugbank_vocabulary/drugbank_vocabulary.csv.gz"
    facts = read_facts([central, bank])
    linked = facts.statements.join(link_knowledge(facts).records, on=["source", "record"])
    ids = linked.filter(kind="id")
    key = dict(ids.select("value", "drug_key").rows())
    central_codes = pl.read_csv(central, separator="\t").filter(ID_TYPE="UNII")
    central_keys = {
        code: key[f"drugcentral:{drug}"]
        for drug, code in central_codes.select("DRUG_ID", "IDENTIFIER").rows()
    }
    pairs = [
        (central_keys[code], key[f"drugbank:{drug.lower()}"])
        for drug, code in pl.read_csv(bank).select("DrugBank ID", "UNII").rows()
        if code in central_keys
    ]
    assert len(pairs) == 2614
    assert sum(first == second for first, second in pairs) / len(pairs) > 0.95
    # DrugCentral's cross-references give 84 DrugBank ids to several drugs each.
    names = linked.filter(kind="name", source=str(central))
    assert sorted(names.filter(pl.col("drug_key").is_duplicated())["value"]) == [
        "diatrizoate",
        "diatrizoate meglumine",
        "sodium phosphate, monobasic",
        "sodium phosphate, monobasic, monohydrate",
    ]
