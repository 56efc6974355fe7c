"""What a study's names and a table's diseases are taken to be, and which drugs are medicines."""

import polars as pl
import pytest

from reindicate.evidence.knowledge import link_knowledge, read_facts
from reindicate.evidence.knowledge.cross_references import with_cross_references
from reindicate.evidence.literature.medicines import reason_not_a_drug
from reindicate.evidence.literature.names import literature_lexicon, resolve_names
from reindicate.evidence.literature.subjects import _as_in_tables, link_uses
from reindicate.evidence.text import Lexicon, load_lexicon
from reindicate.study import StudyFolder
from reindicate.study.literature import Literature

MESH_XML = """<DescriptorRecordSet><DescriptorRecord>
<DescriptorUI>D004831</DescriptorUI><DescriptorName><String>Epilepsies, Myoclonic</String>
</DescriptorName><TreeNumberList><TreeNumber>C10.228</TreeNumber></TreeNumberList><ConceptList>
<Concept PreferredConceptYN="Y"><ConceptUI>M1</ConceptUI><TermList>
  <Term><String>Myoclonus Epilepsy</String></Term></TermList></Concept>
<Concept PreferredConceptYN="N"><ConceptUI>M2</ConceptUI><TermList>
  <Term><String>Dravet Syndrome</String></Term>
  <Term><String>Severe Myoclonic Epilepsy of Infancy</String></Term></TermList></Concept>
<Concept PreferredConceptYN="N"><ConceptUI>M3</ConceptUI><TermList>
  <Term><String>Doose Syndrome</String></Term></TermList></Concept>
</ConceptList></DescriptorRecord></DescriptorRecordSet>"""
MONDO = {
    "mondo.obo": """[Term]\nid: MONDO:0000009\nxref: UMLS:C0000009 {source="MONDO:equivalentTo"}
xref: MESH:D000009 {source="DOID:9", source="MONDO:equivalentTo"}
xref: MESH:D000001 {source="MONDO:relatedTo"}\n
[Term]\nid: MONDO:0000010\nxref: MESH:D000010 {source="MONDO:equivalentTo"}\n""",
    "mondo.sssom.tsv": """# curie_map:\nsubject_id\tsubject_label\tpredicate_id\tobject_id
MONDO:0000009\tx\tskos:exactMatch\tUMLS:C0000009\nMONDO:0000009\tx\tskos:exactMatch\tmesh:D000009
MONDO:0000009\tx\tskos:broadMatch\tmesh:D000001\n""",
    "references.csv": "ontology_id,ontology,mondo_id\nC0000009,UMLS,9\nD000009,MESH,9\nG,ICD9,9\n",
}


def found_in(vocabulary, text):
    mentions = vocabulary.annotator.annotate(pl.DataFrame({"doc_id": [1], "text": [text]}))
    return mentions["concept_id"].to_list()


def test_names_are_ids_terms_or_new_concepts():
    terms = [("D1", "Parkinson Disease", "disorder"), ("D2", "AIDS", "disorder")]
    lexicon = Lexicon.of(pl.DataFrame(terms, ["concept_id", "term", "group"], orient="row"))
    expected = {
        "parkinson's disease": "D1",
        "d2": "D2",
        "aids": "D2",
        "AIDS dementia": "aids dementia",
    }
    vocabulary = resolve_names(lexicon, dict.fromkeys(expected, "disorder"))
    assert (vocabulary.concept_of, vocabulary.added) == (expected, ["AIDS dementia"])
    assert found_in(vocabulary, "In AIDS dementia") == ["aids dementia"]


def test_a_narrower_concept_is_profiled_by_itself_with_its_synonyms(tmp_path):
    (tmp_path / "desc.xml").write_text(MESH_XML)
    names = dict.fromkeys(["Dravet syndrome", "myoclonus epilepsy"], "disorder")
    vocabulary = resolve_names(load_lexicon(tmp_path / "desc.xml"), names)
    assert vocabulary.broader == {"Dravet syndrome": "Epilepsies, Myoclonic"}
    assert vocabulary.concept_of["myoclonus epilepsy"] == "D004831"
    text = "Dravet syndrome, or severe myoclonic epilepsy of infancy, is not Doose syndrome."
    assert found_in(vocabulary, text) == ["dravet syndrome", "dravet syndrome", "D004831"]
    assert vocabulary.lexicon.parents.rows() == [("dravet syndrome", "D004831")]


@pytest.mark.parametrize("name", MONDO)
def test_mondo_adds_the_exact_ids_of_a_disease(tmp_path, name):
    (tmp_path / name).write_text(MONDO[name])
    (tmp_path / "uses.csv").write_text("drug,disease,umls_cui\na,x,C0000009\nb,y,\n")
    facts = with_cross_references(read_facts([tmp_path / "uses.csv"]), [tmp_path / name])
    assert facts.uses["disease_ids"].to_list() == [
        ["umls:c0000009", "mesh:d000009", "mondo:0000009"],
        [],
    ]


def test_a_hormone_links_to_its_product_unless_a_table_names_it(tmp_path):
    (tmp_path / "uses.csv").write_text(
        "drug,disease\nlevothyroxine,goitre\nerythropoietin,anemia\nepoetin alfa,anemia\n"
    )
    names = ["Thyroxine", "Erythropoietin", "Gentamicins"]
    substances = pl.DataFrame({"concept_id": names, "name": names})
    linked = _as_in_tables(substances, read_facts([tmp_path]))["drug_name"]
    assert linked.to_list() == ["levothyroxine", "Erythropoietin", "Gentamicins"]


def test_only_approved_treatments_are_medicines(tmp_path):
    rows = {
        "goodol": ("approved|investigational", "C07AB02", None),
        "Dopamine Hydrochloride": ("approved", "C01CA04", "a messenger of the body"),
        "Lactate": ("approved", "", "a nutrient or metabolite"),
        "contrastol": ("approved", "V08CA01", "no treatment"),
        "Technetium sestamibi": ("approved", "", "no treatment"),
        "recallol": ("withdrawn", "", "withdrawn"),
        "trialol": ("investigational", "", "as approved"),
        "herbol": ("approved|nutraceutical", "", "no known use"),
        "usedol": ("experimental", "", None),
    }
    lines = [f"DB0000{n},{name},{row[0]},{row[1]}" for n, (name, row) in enumerate(rows.items())]
    (tmp_path / "drugs.csv").write_text("\n".join(["drugbank_id,name,groups,atc_codes", *lines]))
    (tmp_path / "uses.csv").write_text("drug,disease\nusedol,gout\n")
    names = [*rows, "strangeol"]
    knowledge = link_knowledge(
        read_facts([tmp_path]), pl.DataFrame({"drug_id": names, "drug_name": names})
    )
    reasons = knowledge.links.select(reason_not_a_drug(knowledge, True, True)).to_series()
    expected = [*(row[2] for row in rows.values()), "in no drug table"]
    for reason, ending in zip(reasons, expected, strict=True):
        assert reason.endswith(ending) if ending else reason is None
    everything = knowledge.links.select(reason_not_a_drug(knowledge, True, False)).to_series()
    assert everything.count() == 1


@pytest.fixture(scope="module")
def real(shared_data):
    facts = read_facts([shared_data / "drugs/drugcentral/drug_indication.tsv.gz"])
    settings = Literature(lexicons=[shared_data / "text/mesh"])
    lexicon = literature_lexicon(StudyFolder.of(shared_data), settings, facts)
    diseases = dict.fromkeys(["Dravet syndrome", "ALS", "breast cancer"], "disorder")
    drugs = dict.fromkeys(["rapamycin", "gabapentin"], "chemical")
    return resolve_names(lexicon, diseases | drugs), link_knowledge(facts)


def test_names_in_mesh(real):
    vocabulary, _ = real
    assert vocabulary.broader == {"Dravet syndrome": "Epilepsies, Myoclonic"}
    assert vocabulary.concept_of == {
        "Dravet syndrome": "dravet syndrome",
        "ALS": "D000690",
        "breast cancer": "D001943",
        "rapamycin": "D020123",
        "gabapentin": "D000077206",
    }


def test_most_of_drugcentrals_uses_link_and_modafinil_is_known_for_narcolepsy(real):
    vocabulary, knowledge = real
    linked = link_uses(knowledge.uses, vocabulary, [])
    assert linked["use"].n_unique() / len(knowledge.uses) >= 0.8
    assert "D009290" in linked.filter("is_exact", drug_key="modafinil")["concept_id"]
