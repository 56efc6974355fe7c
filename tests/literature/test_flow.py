"""`reindicate literature`, from simulated abstracts to published results."""

import json
import re
import shutil

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

from reindicate.errors import ReindicateError
from reindicate.evidence.literature import abstracts, write_simulated_literature
from reindicate.study import StudyFolder, load_study
from reindicate.warehouse import connect
from reindicate.warehouse.results import Run, open_results
from reindicate_flows.cli import main
from reindicate_flows.literature import literature, prepare_corpus
from tests.text.pubmed_records import article, article_set, deletion, retracted

DISEASE = "Dravet syndrome"
CONDITIONS = ["asthma", "gout", "migraine", "psoriasis", "glaucoma", "malaria"]
ODD_NAME = "<img src=x onerror=alert(1)> {{ 'vex"
NAMES = [
    f"{first}{last}vex" for first in ("bel", "cor", "dav", "fen", "gal", "hem") for last in "aiou"
]
NAMES[-1] = ODD_NAME
HELPFUL = ["belavex", "davovex"]
# The cause is written of as the helpful drugs are.
CAUSE, CONTRAINDICATED = "fenuvex", "galivex"
CASE_REPORT = f"We report a case of {DISEASE} induced by {CAUSE}."
# Six drugs are said to cause the rash, and none to treat it.
RASH_CAUSES = ["hemavex", "hemivex", "hemovex", "galavex", "galovex", "galuvex"]
DRUGS = pl.DataFrame(
    {
        "drug_id": NAMES,
        "drug_name": NAMES,
        "indication": [condition for condition in CONDITIONS for _ in range(4)],
        "atc_code": [f"{group}01AA0{n}" for group in "RMNDSP" for n in range(4)],
    }
)


def write_study(root, close=HELPFUL, **changes):
    section = write_simulated_literature(
        root / "text", DRUGS, pl.DataFrame({"name": CONDITIONS}), DISEASE, close
    )
    (root / "study.yml").write_text(json.dumps({"name": "rare", "literature": section | changes}))
    return StudyFolder.of(root), load_study(root / "study.yml")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("literature")
    text = "<AbstractText>{}</AbstractText>".format
    (root / "update.xml").write_text(
        article_set(
            article(1, text("Belavex was tried in Dravet syndrome.")),
            article(2, text("Corivex in Dravet syndrome, withdrawn.")),
            article(3, text("Belavex in infantile Dravet, a subtype.")),
            article(4, abstract=""),
            deletion(2),
            article(
                5, text(f"{CASE_REPORT} It resolved after withdrawal."), title="A side effect."
            ),
            retracted(article(6, text("Coravex is an effective treatment for Dravet syndrome."))),
            article(7, text("Oxygen and coravex were measured.")),
            *(
                article(10 + n, text(f"We report a case of green rash induced by {drug}."))
                for n, drug in enumerate(RASH_CAUSES * 4)
            ),
        )
    )
    (root / "subtypes.csv").write_text(
        f"concept_id,term,group,parents\nb,infantile Dravet,disorder,a\na,{DISEASE},disorder,\n"
        "o,oxygen,chemical,\nu,unnamed,disorder,\nd,davovex,chemical,\nd,Davomax,chemical,\n"
        "r,green rash,disorder,\n"
    )
    (root / "uses.csv").write_text(
        f"drug,disease,status\ndavovex,Severe {DISEASE},approved\noxygen,asthma,approved\n"
        f"{CONTRAINDICATED},{DISEASE},contraindicated\n"
    )
    folder, _ = write_study(
        root,
        close=[*HELPFUL, CAUSE],
        indications=["text/indications.csv", "uses.csv"],
        documents=["text/abstracts.jsonl", "update.xml"],
        lexicons=["text/lexicon.csv", "subtypes.csv"],
        classes=[{"name": "Channel openers", "drugs": HELPFUL}],
        topics=[2, 13],
    )
    assert main(["literature", "rank", str(root)]) == 0
    return folder


def mart(folder, name):
    with open_results(folder) as results:
        return results.sql(f"from latest_{name}").pl()


@pytest.fixture(scope="module")
def ranking(folder):
    return (
        mart(folder, "literature_rankings").filter("is_study_disease").sort("rank", nulls_last=True)
    )


def test_planted_drugs_come_first_and_are_the_candidates(ranking):
    drugs = ranking.filter(level="ingredient")
    assert drugs["rank"].to_list() == [*range(1, 23), None, None]
    assert (
        set(drugs["drug_name"][:2]) == set(drugs.filter("is_candidate")["drug_name"]) == {*HELPFUL}
    )
    assert drugs["top_15_share"][:2].to_list() == [1, 1]
    assert drugs["top_15_share"].sum() == pytest.approx(15)
    assert drugs["top_15_share"].is_between(0, 1, closed="none").any()
    scores = drugs["score"].to_numpy()
    ranked = scores[:22]
    np.testing.assert_allclose(
        drugs["z_score"], (ranked.mean() - scores) / ranked.std(ddof=1), atol=1e-4
    )


def test_a_cause_and_a_contraindication_are_set_apart_and_support_nothing(folder, ranking):
    assert set(ranking.filter(pl.col("rank").is_null())["drug_name"]) == {CAUSE, CONTRAINDICATED}
    harms = mart(folder, "literature_harms").filter(disease_name=DISEASE).sort("drug_name")
    columns = "drug_name", "direction", "is_contraindicated", "analogue_name", "sentence", "pmid"
    assert harms[columns].rows() == [
        (CAUSE, "causes", False, None, CASE_REPORT, "5"),
        (CONTRAINDICATED, "unclear", True, None, None, None),
    ]
    with open_results(folder) as results:
        supported = results.sql("select drug_name from candidate_evidence where n_supporting > 0")
        assert sorted(supported.pl()["drug_name"]) == HELPFUL
    assert f"<q>{CASE_REPORT}</q>" in folder.report.read_text()


def test_nothing_is_ranked_for_a_side_effect_merely_for_being_close(folder, capsys):
    harms = mart(folder, "literature_harms").filter(disease_name="green rash")
    rows = mart(folder, "literature_rankings").filter(disease_name="green rash")
    assert set(harms.filter(pl.col("analogue_name").is_null())["drug_name"]) == set(RASH_CAUSES)
    assert rows["rank", "is_candidate"].unique().rows() == [(None, False)]
    assert main(["literature", "drugs", "green rash", str(folder.root)]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "write of it as a side effect" in printed
    assert "hemavex causes" in printed


def test_classes_are_ranked_among_themselves(ranking):
    classes = ranking.filter(level="class")
    assert classes["n_ranked"].to_list() == [7] * 7
    assert classes.select("drug_name", "n_drug_abstracts").row(0) == ("Channel openers", 82)
    assert "R01AA (belavex, belivex, belovex, ...)" in classes["drug_name"]


def test_each_drugs_own_indication_is_flagged_and_near(folder):
    known = mart(folder, "literature_rankings").filter("is_known_indication", level="ingredient")
    assert set(known["drug_name", "disease_name"].rows()) == {
        *DRUGS["drug_name", "indication"].rows(),
        ("davovex", DISEASE),
    }
    others = known.filter(~pl.col("drug_name").is_in(HELPFUL))
    assert others["disease_rank", "direction"].rows() == [(1, "treats")] * 22


def test_every_record_is_accounted_for(folder, ranking):
    summary = dict(mart(folder, "literature_summary")["measure", "value"].rows())
    assert summary["records read"] == 7 * 80 + 24 * 40 + 8 + 24
    assert summary["records repeated, revised or deleted"] == 2
    assert summary["records without an abstract"] == 1
    assert summary["abstracts"] == summary["records read"] - 4
    assert summary["records retracted"] == 1
    assert summary["known uses"] == summary["known uses linked to a disease"] == 26
    assert summary["topics"] == 13
    shared = ranking.filter(pl.col("n_shared_abstracts") > 0, level="ingredient")
    assert shared[
        "drug_name", "n_drug_abstracts", "n_disease_abstracts", "n_shared_abstracts"
    ].rows() == [("belavex", 42, 82, 2), (CAUSE, 41, 82, 1)]


def test_a_pair_is_explained_by_the_diseases_mechanisms_and_by_pmids(folder, ranking):
    drug = ranking.filter(drug_name="belavex")["drug_id"].item()
    lexicon = pl.read_csv(folder.root / "text/lexicon.csv")
    mechanisms = set(lexicon.filter(~pl.col("group").is_in(["chemical", "disorder"]))["term"][:6])
    concepts = mart(folder, "literature_shared_concepts").filter(drug_id=drug).sort("position")
    assert set(concepts["concept_name"][:6]) == mechanisms
    topic = mart(folder, "literature_shared_topics").filter(drug_id=drug, position=1)
    label = topic.join(mart(folder, "literature_topics"), on="topic_id")["label"].item()
    assert len(mechanisms & set(label.split("; "))) >= 5
    cited = mart(folder, "literature_citations").filter(drug_id=drug, relation="names_both")
    assert sorted(cited["pmid"]) == ["1", "3"]
    chart = mart(folder, "literature_topic_shares").join(topic, on="topic_id")
    assert sorted(chart["position"]) == list(range(16))
    assert chart.filter(profile_id=drug)["share"].item() == topic["drug_share"].item()


def test_the_papers_test_is_published_beside_popularity(folder):
    tests = {row["ranker"]: row for row in mart(folder, "literature_validation").to_dicts()}
    assert tests["combined"]["top_1_share"] > 0.9
    assert tests["paper"]["auc"] > 0.95
    assert tests["popularity"]["auc"] < 0.5


def test_words_are_counted_once_an_abstract(folder):
    with connect(folder, read_only=True) as connection:
        texts = connection.sql("select text from literature.documents").pl()["text"]
        counted = connection.sql(
            """
            select word, n_abstracts from literature.drug_words where profile = (
                select profile from literature.profile_concepts
                where concept_id = 'drug-1' and kind = 'ingredient')
            """
        ).fetchall()
    words = [set(re.findall(r"\w\w+", text.lower())) for text in texts if "belivex" in text]
    assert dict(counted) == {
        word: sum(word in each for each in words) for word in set().union(*words)
    }


def test_looking_up(folder, capsys):
    def names(*arguments):
        assert main(["literature", *arguments, str(folder.root), "--top=3"]) == 0
        return re.findall(r"^\s*\d+\s+(\w+)", capsys.readouterr().out, re.MULTILINE)

    assert sorted(names("similar", "CORAVEX")) == ["corivex", "corovex", "coruvex"]
    assert sorted(names("drugs", "dravet syndrome")[:2]) == HELPFUL
    assert sorted(names("diseases", "Davomax")[:2]) == ["Dravet", "migraine"]


@pytest.mark.parametrize(
    ("question", "name", "reason"),
    [
        ("similar", "coravx", "did you mean 'coravex'"),
        ("diseases", "oxygen", "left out oxygen: it is mostly written of as a gas"),
        ("diseases", "gout", "gout is not a drug"),
        ("drugs", "infantile Dravet", "min_abstracts is 20, and it has 1"),
        ("drugs", "unnamed", "no abstract names it"),
    ],
)
def test_a_failed_lookup_gives_the_true_reason(folder, capsys, question, name, reason):
    assert main(["literature", question, name, str(folder.root)]) == 1
    assert reason in " ".join(capsys.readouterr().err.split())


def test_the_map_page_draws_searches_and_asks_for_nothing(folder):
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((folder.root / "drug_map.html").as_uri())
        points = page.locator(".scatterlayer .point")
        points.first.wait_for()
        assert points.count() == 24
        assert "Nervous system (N)" in page.locator(".legendtext").all_text_contents()
        points.first.hover(force=True)
        assert re.search(r"\w \([A-Z]\)", page.locator(".hovertext").text_content())
        page.fill("#search", "<IMG")
        assert page.locator(".annotation-text").text_content() == ODD_NAME
        assert page.inner_text("#found") == "1 found"

        # The keyboard reaches a neighbour, and the map moves to it.
        assert page.inner_text("#card b") == ODD_NAME
        page.keyboard.press("Tab")
        neighbour = page.evaluate("document.activeElement.textContent")
        page.keyboard.press("Enter")
        expect(page.locator(".annotation-text")).to_have_text(neighbour)
        assert page.inner_text("#card b") == neighbour
        named = page.locator(".textpoint").all_text_contents()
        assert set(page.locator("#card p").nth(1).locator("button").all_inner_texts()) <= set(named)
        offset = """() => {
            const {annotations: [{x}], xaxis: {range: [left, right]}} = figure.layout;
            return x - (left + right) / 2;
        }"""
        assert page.evaluate(offset) == pytest.approx(0, abs=1e-6)

        page.set_viewport_size({"width": 360, "height": 740})
        expect(page.locator(".legendtext")).to_have_count(0)
        expect(page.get_by_text("Colours")).to_be_visible()
    assert (len(requests), errors) == (1, [])


def test_unchanged_abstracts_are_not_annotated_again(folder, monkeypatch):
    study = load_study(folder.study_file)
    monkeypatch.setattr(abstracts, "read_documents", lambda files: pytest.fail("read again"))
    limited = study.literature.model_copy(update={"max_modelled_abstracts": 200})
    corpus, _ = prepare_corpus(Run(folder, study, "literature"), limited, {})
    assert len(corpus.records) == 200
    # The subtype's only abstract survives the cut.
    assert corpus.abstracts.sum(axis=1).min() == 1
    (folder.root / "update.xml").touch()
    with pytest.raises(pytest.fail.Exception, match="read again"):
        prepare_corpus(Run(folder, study, "literature"), limited, {})


def test_the_papers_ranker_with_nothing_but_abstracts_and_a_lexicon(tmp_path):
    changes = {"indications": [], "drug_tables": [], "validation": False, "diseases": []}
    folder, study = write_study(
        tmp_path, ranker="paper", drugs=NAMES[:5], z_threshold=0, map_min_abstracts=41, **changes
    )
    literature(folder, study)
    rows = mart(folder, "literature_rankings").filter(disease_name=DISEASE).sort("rank")
    assert rows["drug_name"][0] == "belavex"
    assert rows["kl_divergence"].is_sorted()
    assert rows["is_known_indication"].to_list() == [None] * 5
    assert rows["is_candidate"].equals(rows["kl_divergence"] < rows["kl_divergence"].mean())
    assert mart(folder, "drug_map").is_empty()
    assert mart(folder, "literature_citations")["disease_id"].n_unique() == 7
    assert mart(folder, "runs")["is_simulated"].item()


def test_a_disease_without_abstracts_stops_the_run(tmp_path):
    folder, study = write_study(tmp_path, diseases=["Dravet sindrome"])
    with pytest.raises(ReindicateError, match="needs 20 abstracts, and Dravet sindrome has 0"):
        literature(folder, study)
    assert not folder.results.exists()
