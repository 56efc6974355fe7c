import gzip

import polars as pl
import pytest

from reindicate.errors import ReindicateError
from reindicate.evidence.knowledge import load_knowledge, read_drug_terms, read_facts

DRUGBANK_XML = """<?xml version="1.0" encoding="UTF-8"?>
<drugbank xmlns="http://www.drugbank.ca" version="5.1">
<drug type="small molecule">
  <drugbank-id>APRD00001</drugbank-id><drugbank-id primary="true">DB90001</drugbank-id>
  <name>Belorvex</name>
  <salts><salt><drugbank-id primary="true">DBSALT1</drugbank-id>
    <name>Belorvex tosylate</name></salt></salts>
  <synonyms><synonym language="english">Belorvexum</synonym></synonyms>
  <international-brands><international-brand><name>Belox</name></international-brand>
  </international-brands>
  <mixtures>
    <mixture><name>Belosolo</name><ingredients>Belorvex</ingredients></mixture>
    <mixture><name>Beloduo</name><ingredients>Belorvex + Cororvex</ingredients></mixture>
  </mixtures>
  <categories><category><category>Vasodilators</category></category></categories>
  <atc-codes><atc-code code="X01AA01"><level code="X01AA">Orvexes</level></atc-code></atc-codes>
  <drug-interactions><drug-interaction><drugbank-id>DB90002</drugbank-id><name>Cororvex</name>
  </drug-interaction></drug-interactions>
  <calculated-properties>
    <property><kind>logP</kind><value>1.2</value></property>
    <property><kind>SMILES</kind><value>CCO</value></property>
  </calculated-properties>
  <external-identifiers><external-identifier><resource>RxCUI</resource>
    <identifier>77</identifier></external-identifier></external-identifiers>
  <pathways><pathway><name>Nitric oxide</name>
    <drugs><drug><drugbank-id>DB90002</drugbank-id><name>Cororvex</name></drug></drugs>
  </pathway></pathways>
  <targets><target><name>A receptor</name><polypeptide id="P00001"/></target></targets>
  <enzymes><enzyme><polypeptide id="P00002"/></enzyme></enzymes>
</drug>
</drugbank>
"""


def write(tmp_path, text, name="table.csv"):
    path = tmp_path / name
    path.write_text(text)
    return path


def uses_of(path):
    return load_knowledge([path]).uses.select("drug_key", "disease_name", "status").rows()


@pytest.mark.parametrize(
    ("table", "statuses"),
    [
        ("drug,disease\na,x\nb,x\n", ["listed", "listed"]),
        ("Drug Name;Indication;FDA approved\na;x;Yes\nb;x;N\n", ["approved", "off_label"]),
        ("drug,condition,off-label\na,x,0\nb,x,1\n", ["approved", "off_label"]),
        (
            "GPI Name|Medical Condition|Acceptance Level\n"
            "a|x|FDA approved labeled indication\nb|x|Off-label use, limited evidence\n",
            ["approved", "off_label"],
        ),
        ("drug,disease,status\na,x,not approved\nb,x,\n", ["off_label", "listed"]),
        (
            "drug_name,drug_id,ind_name,ind_id,status\n"
            "a,DB90001,x,C0000001,Approved\nb,DB90002,x,C0000001,Terminated\n",
            ["approved", "failed"],
        ),
        (
            "RXCUI_IN,DRUG_DESC,ICD9,INDICATION_DESCRIPTION,HIGHPRECISIONSUBSET,POSSIBLE_LABEL_USE\n"
            "1,a,410,x,1,0\n2,b,410,x,0,1\n",
            ["off_label", "unconfirmed"],
        ),
        (
            "struct_id,drug_name,relationship_name,concept_name\n"
            "1,a,indication,x\n2,b,contraindication,x\n",
            ["approved", "contraindicated"],
        ),
    ],
)
def test_each_layout_keeps_approved_uses_apart_from_others(tmp_path, table, statuses):
    assert uses_of(write(tmp_path, table)) == [("a", "x", statuses[0]), ("b", "x", statuses[1])]


def test_rows_without_a_drug_or_a_disease_are_counted(tmp_path):
    path = write(tmp_path, "drug,disease,status\na,x,\n,x,\nb,,approved\n")
    assert read_facts([path]).files.select("n_rows", "n_unused_rows").rows() == [(3, 2)]


def test_a_folder_notes_the_files_that_it_passes_over(tmp_path):
    write(tmp_path, "drug,disease\na,x\n", "uses.csv")
    write(tmp_path, "day,weather\n1,rain\n", "weather.csv")
    assert read_facts([tmp_path]).files["is_read"].to_list() == [True, False]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("drug,disease,status\na,x,maybe\n", "status 'maybe' is not understood"),
        ("drug,disease,approved\na,x,2019\n", "approved '2019' is not understood"),
        ("pill,illness\na,x\n", "no column that names drugs"),
    ],
)
def test_a_table_that_cannot_be_understood_names_the_cause(tmp_path, table, cause):
    with pytest.raises(ReindicateError, match=cause):
        read_facts([write(tmp_path, table)])


def test_drugbank_xml_gives_a_drug_its_own_facts_only(tmp_path):
    path = tmp_path / "drugbank.xml.gz"
    path.write_bytes(gzip.compress(DRUGBANK_XML.encode()))
    claims = pl.DataFrame({"drug_id": ["5"], "drug_name": ["other name"], "rxcui": ["77"]})
    knowledge = load_knowledge([path], claims)
    assert dict(knowledge.properties.select("kind", "value").rows()) == {
        "target": "P00001",
        "pathway": "Nitric oxide",
        "category": "Vasodilators",
        "atc": "X01AA01",
        "smiles": "CCO",
    }
    assert knowledge.links["drug_key"].to_list() == ["belorvex"]
    terms = ["Belorvex", "Belorvexum", "Belorvex tosylate", "Belox", "Belosolo"]
    assert read_drug_terms(path).rows() == [("DB90001", term) for term in terms]


def test_drugbank_tables_leave_enzymes_out_of_the_targets(tmp_path):
    write(tmp_path, "drugbank_id\tname\tatc_codes\nDB90001\tBelorvex\tX01|X02\n", "drugbank.tsv")
    proteins = "drugbank_id\tcategory\tuniprot_id\nDB90001\ttarget\tP1\nDB90001\tenzyme\tP2\n"
    write(tmp_path, proteins, "proteins.tsv")
    assert sorted(load_knowledge([tmp_path]).properties.rows()) == [
        ("belorvex", "atc", "X01"),
        ("belorvex", "atc", "X02"),
        ("belorvex", "target", "P1"),
    ]


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("repodb/repodb.tsv.gz", {"approved": 6677, "failed": 2877 + 662 + 584}),
        ("medi/MEDI_01212013_HPS_0.csv.gz", {"approved": 6872, "off_label": 6507}),
        ("drugcentral/drug_indication.tsv.gz", {"listed": 12175}),
    ],
)
def test_published_tables_give_their_published_counts(shared_data, file, counts):
    uses = read_facts([shared_data / "drugs" / file]).uses
    assert dict(uses["status"].value_counts().rows()) == counts


def test_the_tables_of_drugcentrals_dump(tmp_path):
    kinds = {
        "indication": "approved",
        "symptomatic treatment": "approved",
        "reduce risk": "approved",
        "diagnosis": "listed",
        "off-label use": "off_label",
        "contraindication": "contraindicated",
    }
    tables = {
        "structures": "cd_id|id|name|smiles|status\n40|3|belorvex|CCO|OFP\n3|4|cantuzol|\\N|\\N",
        "synonyms": "syn_id|id|name|preferred_name\n4|3|Belox|\\N",
        "pharma_class": "id|struct_id|type|name|class_code|source\n4|3|EPC|Vasodilator|N1|FDA",
        "property_type": "id|category|name|symbol|units\n1|ADME|Clearance|CL|mL/min",
        "omop_relationship": "id|struct_id|concept_id|relationship_name|concept_name|umls_cui"
        + "".join(f"\n{n}|4|{n}|{kind}|{kind} disease|\\N" for n, kind in enumerate(kinds, 1)),
    }
    for name, text in tables.items():
        write(tmp_path, text.replace("|", "\t"), f"{name}.tsv")
    knowledge = load_knowledge([tmp_path], pl.DataFrame({"drug_id": ["9"], "drug_name": ["belox"]}))
    assert knowledge.drugs.height == 2
    assert knowledge.links["is_linked"].to_list() == [True]
    [key] = knowledge.links["drug_key"]
    assert sorted(knowledge.properties.rows()) == [
        (key, "category", "Vasodilator"),
        (key, "smiles", "CCO"),
    ]
    assert knowledge.uses.select("drug_key", "disease_name", "status").rows() == [
        ("cantuzol", f"{kind} disease", status) for kind, status in kinds.items()
    ]
