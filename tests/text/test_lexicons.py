import pytest

from reindicate.errors import ReindicateError
from reindicate.evidence.text import load_lexicon


def terms_of(lexicon):
    return set(lexicon.terms.select("concept_id", "term", "group").iter_rows())


def descriptor(identifier, name, tree, *terms, extra=""):
    listed = "".join(f"<Term><String>{term}</String></Term>" for term in (name, *terms))
    return f"""<DescriptorRecord><DescriptorUI>{identifier}</DescriptorUI>
        <DescriptorName><String>{name}</String></DescriptorName>{extra}
        <TreeNumberList><TreeNumber>{tree}</TreeNumber></TreeNumberList>
        <ConceptList><Concept><TermList>{listed}</TermList></Concept></ConceptList>
        </DescriptorRecord>"""


def test_mesh_xml_with_supplementary_concepts(tmp_path):
    action = """<PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo>
        <DescriptorUI>D9</DescriptorUI><DescriptorName><String>Antivirals</String></DescriptorName>
        </DescriptorReferredTo></PharmacologicalAction></PharmacologicalActionList>"""
    records = (
        descriptor("D1", "Heart Diseases", "C14.280"),
        descriptor("D2", "Heart Failure", "C14.280.434", "Cardiac Failure"),
        descriptor("D3", "Collagen", "D12.776.860"),
        descriptor("D4", "Interferons", "D12.776.467", extra=action),
        descriptor("D5", "Abattoirs", "J01.576"),
    )
    (tmp_path / "desc.xml").write_text(
        f"<DescriptorRecordSet>{''.join(records)}</DescriptorRecordSet>"
    )
    (tmp_path / "supp.xml").write_text(
        """<SupplementalRecordSet><SupplementalRecord SCRClass="3">
        <SupplementalRecordUI>C1</SupplementalRecordUI>
        <SupplementalRecordName><String>Rare syndrome</String></SupplementalRecordName>
        <HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D2</DescriptorUI>
        </DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>
        </SupplementalRecord></SupplementalRecordSet>"""
    )
    lexicon = load_lexicon(tmp_path)
    assert terms_of(lexicon) == {
        ("D1", "Heart Diseases", "disorder"),
        ("D2", "Heart Failure", "disorder"),
        ("D2", "Cardiac Failure", "disorder"),
        ("D3", "Collagen", "gene"),
        ("D4", "Interferons", "chemical"),
        ("C1", "Rare syndrome", "disorder"),
    }
    assert set(lexicon.ancestors().iter_rows()) == {("D2", "D1"), ("C1", "D2"), ("C1", "D1")}


def test_umls_keeps_english_unsuppressed_terms_of_the_five_groups(tmp_path):
    atoms = [
        ("C1", "ENG", "S", '"Weak" heart', "N"),
        ("C1", "ENG", "P", "Heart failure", "N"),
        ("C1", "FRE", "P", "Insuffisance cardiaque", "N"),
        ("C1", "ENG", "S", "Failure", "Y"),
        ("C2", "ENG", "P", "Aspirin", "N"),
        ("C3", "ENG", "P", "Hospital", "N"),
    ]
    (tmp_path / "MRCONSO.RRF").write_text(
        "".join(
            f"{cui}|{language}|{status}|L1|PF|S1|Y|A1||||MSH|MH|D1|{term}|0|{suppress}||\n"
            for cui, language, status, term, suppress in atoms
        )
    )
    with pytest.raises(ReindicateError, match="needs MRSTY"):
        load_lexicon(tmp_path)
    types = [("C1", "T047"), ("C2", "T109"), ("C2", "T121"), ("C3", "T073")]
    (tmp_path / "MRSTY.RRF").write_text("".join(f"{c}|{t}|B2|Name|AT1||\n" for c, t in types))
    (tmp_path / "MRREL.RRF").write_text("C1|A1|AUI|PAR|C9|A2|AUI||\nC1|A1|AUI|RO|C2|A2|AUI||\n")
    lexicon = load_lexicon(tmp_path / "MRCONSO.RRF")
    assert lexicon.terms.select("concept_id", "term", "group", "is_name").rows() == [
        ("C1", "Heart failure", "disorder", True),
        ("C1", '"Weak" heart', "disorder", False),
        ("C2", "Aspirin", "chemical", True),
    ]
    assert lexicon.parents.rows() == [("C1", "C9")]


def test_drugbank_adds_its_names_to_the_earlier_lexicons_concepts(tmp_path):
    (tmp_path / "own.csv").write_text("Concept_ID;Term;Group\nA;aspirin;Chemical\n")
    (tmp_path / "bank.xml").write_text(
        """<drugbank xmlns="http://www.drugbank.ca"><drug>
        <drugbank-id primary="true">DB00945</drugbank-id><name>Aspirin</name>
        <synonyms><synonym>Polopiryna</synonym></synonyms>
        <pathways><pathway><drugs><drug><name>Water</name></drug></drugs></pathway></pathways>
        </drug></drugbank>"""
    )
    (tmp_path / "open.csv").write_text(
        "DrugBank ID,Accession Numbers,Common name,CAS,UNII,Synonyms,Standard InChI Key\n"
        "DB00331,,Metformin,,,Dimethylbiguanid | Metformina,\n"
    )
    lexicon = load_lexicon(tmp_path / name for name in ("own.csv", "bank.xml", "open.csv"))
    assert lexicon.concepts.rows() == [
        ("A", "aspirin", "chemical"),
        ("DB00331", "Metformin", "chemical"),
    ]
    assert {("A", "Polopiryna", "chemical"), ("DB00331", "Metformina", "chemical")} < terms_of(
        lexicon
    )
    assert "Water" not in lexicon.terms["term"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("concept_id,term,group\n1,gout,illness\n", "'illness' is no group"),
        ("concept_id,term,group\n1,,disorder\n", "row 1 has no term"),
        ("concept_id,term\n1,gout\n", "no column group"),
        ("concept_id,term,group\n", "lists no terms"),
    ],
)
def test_a_bad_lexicon_names_its_fault(tmp_path, content, cause):
    (tmp_path / "lexicon.csv").write_text(content)
    with pytest.raises(ReindicateError, match=cause):
        load_lexicon(tmp_path / "lexicon.csv")


def test_a_cycle_of_parents_ends(tmp_path):
    (tmp_path / "a.csv").write_text(
        "concept_id,term,group,parents\n1,gout,disorder,2 | 3\n2,arthritis,disorder,1\n"
    )
    ancestors = load_lexicon(tmp_path).ancestors()
    assert set(ancestors.iter_rows()) == {("1", "2"), ("1", "3"), ("2", "1"), ("2", "3")}
