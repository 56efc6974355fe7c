"""Ranking and mapping drugs from abstracts: the steps, in order."""

import polars as pl

from reindicate.errors import ReindicateError, require_extra
from reindicate.evidence.knowledge.conditions import Condition
from reindicate.evidence.literature import validation
from reindicate.evidence.literature.abstracts import abstract_files, store_abstracts
from reindicate.evidence.literature.corpus import Corpus, load_corpus
from reindicate.evidence.literature.drug_map import load_drug_words, map_drugs
from reindicate.evidence.literature.explanations import explain
from reindicate.evidence.literature.lookups import CAUTION, drug_tables
from reindicate.evidence.literature.map_page import FILE_NAME, map_page
from reindicate.evidence.literature.names import (
    Vocabulary,
    literature_lexicon,
    resolve_names,
    sought_diseases,
    study_names,
)
from reindicate.evidence.literature.profiles import Profiler
from reindicate.evidence.literature.rankings import rank_pairs
from reindicate.evidence.literature.scores import TOP
from reindicate.evidence.literature.stated import read_statements
from reindicate.evidence.literature.subjects import (
    Subjects,
    choose_subjects,
    literature_facts,
    store_subjects,
    subjects_table,
)
from reindicate.evidence.literature.topics import Topics, choose_topics, train_topics
from reindicate.study import Study, StudyFolder
from reindicate.study.folder import SIMULATION_MARKER
from reindicate.study.literature import Literature
from reindicate.warehouse import connect, run_dbt
from reindicate.warehouse.inputs import load_inputs
from reindicate.warehouse.results import Run
from reindicate_flows.cluster import work_runner
from reindicate_flows.publishing import check_destinations, publish_run, recorded_run
from reindicate_flows.steps import progress, show, step, tell, warn

COUNTING_MODELS = ("+drug_words", "+shared_abstracts")
Frames = dict[str, pl.DataFrame]
Summary = dict[str, float]


def literature(folder: StudyFolder, study: Study) -> None:
    """Rank drugs for diseases by what their abstracts have in common, and map the drugs."""
    settings = study.literature
    if settings is None or not settings.lexicons:
        raise ReindicateError(
            "study.yml: `literature` needs a lexicon; name MeSH, UMLS or a CSV in "
            "literature.lexicons"
        )
    require_extra("text", "ahocorasick_rs", "tomotopy", "openTSNE")
    check_destinations(study)
    with recorded_run(folder, study, "literature") as run:
        summary: Summary = {}
        corpus, subjects = prepare_corpus(run, settings, summary)
        statements = _read_directions(run, corpus)
        topics = _train(run, settings, corpus, summary)
        frames = _rank(run, settings, corpus, topics, statements)
        frames["literature_subjects"] = subjects
        n_topics = len(topics.alpha)
        del topics, statements
        if settings.validation:
            frames["literature_validation"] = _validate(run, settings, corpus, n_topics)
        frames |= _map(run, corpus)
        summary["drugs on the map"] = len(frames.get("drug_map", ()))
        measures = {"measure": list(summary), "value": [float(each) for each in summary.values()]}
        frames["literature_summary"] = pl.DataFrame(measures).with_row_index("position", offset=1)
        publish_run(run, frames)
        _write_map(run, frames)
        _show(folder, frames)


def prepare_corpus(run: Run, settings: Literature, summary: Summary) -> tuple[Corpus, pl.DataFrame]:
    """The counted corpus, and the mart of what is ranked and what is left out."""
    subjects, broader = _annotate(run, settings, summary)
    step("Count concepts and words")(run_dbt)(run.folder, COUNTING_MODELS, study=run.study)
    with connect(run.folder) as connection:
        corpus = load_corpus(connection, subjects)
    _require_abstracts(corpus, settings, broader)
    summary["abstracts modelled"] = len(corpus.records)
    summary["chemicals that are not among the drugs"] = len(subjects.not_drugs)
    summary |= subjects.counts
    for kind, plural in (("ingredient", "drugs"), ("class", "classes"), ("disease", "diseases")):
        n_ranked = len(corpus.rows(kind, min_abstracts=settings.min_abstracts))
        summary[f"{plural} ranked"] = n_ranked
        summary[f"{plural} with too few abstracts"] = (
            len(corpus.rows(kind, min_abstracts=0)) - n_ranked
        )
    return corpus, subjects_table(corpus.profiles, subjects.not_drugs, settings.min_abstracts)


@step("Annotate abstracts")
def _annotate(run: Run, settings: Literature, summary: Summary) -> tuple[Subjects, dict[str, str]]:
    folder, study = run.folder, run.study
    files = abstract_files(folder, settings)
    run.inputs["abstracts"] = {"files": len(files), "bytes": sum(f.stat().st_size for f in files)}
    run.is_simulated = all(file.with_name(SIMULATION_MARKER).exists() for file in files)
    facts = literature_facts(folder, study, settings)
    if settings.validation and facts.uses.is_empty():
        raise ReindicateError(
            "study.yml: literature.validation needs known uses; name a table in "
            "literature.indications"
        )
    lexicon = literature_lexicon(folder, settings, facts)
    diseases = sought_diseases(folder, study, settings)
    vocabulary = resolve_names(lexicon, study_names(diseases, settings))
    _tell_readings(vocabulary, diseases)
    with connect(folder) as connection:
        load_inputs(connection, study, folder, read_claims=False)
        summary.update(store_abstracts(connection, files, vocabulary, work_runner()))
        has_drug_tables = bool(settings.drug_tables or study.knowledge.drugs)
        subjects = choose_subjects(
            connection, vocabulary, facts, settings, diseases, has_drug_tables
        )
        store_subjects(connection, subjects, settings)
    return subjects, vocabulary.broader


def _tell_readings(vocabulary: Vocabulary, diseases: list[Condition]) -> None:
    if vocabulary.added:
        warn(f"In no lexicon, and so sought as typed: {', '.join(vocabulary.added)}")
    name_of = dict(vocabulary.lexicon.concepts["concept_id", "name"].iter_rows())
    for name in (disease.name for disease in diseases):
        concept = name_of[vocabulary.concept_of[name]]
        if name in vocabulary.broader:
            tell(f"{name} is profiled by itself, apart from {vocabulary.broader[name]}.")
        elif concept.lower() != name.lower():
            tell(f"{name} is taken to be the lexicon's {concept}.")


def _require_abstracts(corpus: Corpus, settings: Literature, broader: dict[str, str]) -> None:
    least = settings.min_abstracts
    advice = "add abstracts, check the lexicon and names, or lower literature.min_abstracts"
    sought = corpus.profiles.filter("is_study_disease")
    scarce = sought.filter(pl.col("n_abstracts") < least).select("name", "n_abstracts")
    if len(scarce):
        counts = ", ".join(f"{name} has {n_abstracts}" for name, n_abstracts in scarce.iter_rows())
        others = [f", or name the broader {broader[n]!r}" for n in scarce["name"] if n in broader]
        message = f"a disease needs {least} abstracts, and {counts}; {advice}{''.join(others)}"
        if settings.diseases and len(scarce) == len(sought):
            raise ReindicateError(f"study.yml: {message}")
        warn(f"Not ranked: {message}.")
    for kind, needed, words in (
        ("ingredient", 2, "fewer than two drugs have"),
        ("disease", 1, "no disease has"),
    ):
        if len(corpus.rows(kind, min_abstracts=least)) < needed:
            raise ReindicateError(f"study.yml: {words} {least} abstracts; {advice}")


@step("Train topics")
def _train(run: Run, settings: Literature, corpus: Corpus, summary: Summary) -> Topics:
    seed, n_topics = run.study.analysis.seed, settings.topics[0]
    if len(settings.topics) > 1:
        likelihoods = choose_topics(corpus.counts, settings.topics, settings.iterations, seed)
        n_topics = max(likelihoods, key=likelihoods.__getitem__)
        for number, likelihood in likelihoods.items():
            summary[f"held-out log likelihood per mention with {number} topics"] = likelihood
    summary["topics"] = n_topics
    return train_topics(corpus.counts, n_topics, settings.iterations, seed, progress)


@step("Read directions")
def _read_directions(run: Run, corpus: Corpus) -> pl.DataFrame:
    with connect(run.folder) as connection:
        return read_statements(connection, corpus, work_runner())


@step("Rank and explain")
def _rank(
    run: Run, settings: Literature, corpus: Corpus, topics: Topics, statements: pl.DataFrame
) -> Frames:
    profiler = Profiler(corpus, topics.shares)
    rankings = rank_pairs(profiler, statements, settings, run.study.analysis.seed, progress)
    with connect(run.folder) as connection:
        return explain(connection, corpus, topics, rankings)


@step("Test on known uses")
def _validate(run: Run, settings: Literature, corpus: Corpus, n_topics: int) -> pl.DataFrame:
    seed = run.study.analysis.seed
    left_out = validation.abstracts_of_known_uses(corpus).sum(axis=0) > 0
    topics = train_topics(corpus.counts, n_topics, settings.iterations, seed, progress, left_out)
    pairs = validation.blind_pairs(Profiler(corpus, topics.shares), settings, seed)
    table = validation.summarise(validation.run_trials(pairs, settings.z_threshold, seed))
    if table.is_empty():
        warn("Nothing was tested: no known use has enough abstracts and nine other drugs.")
    return table


@step("Map drugs")
def _map(run: Run, corpus: Corpus) -> Frames:
    with connect(run.folder) as connection:
        drugs, words = load_drug_words(connection, corpus)
    return map_drugs(drugs, words, run.study.analysis.seed)


def _write_map(run: Run, frames: Frames) -> None:
    path = run.folder.root / FILE_NAME
    if "drug_map" not in frames:
        path.unlink(missing_ok=True)
        warn("There is no map: fewer than two drugs have literature.map_min_abstracts abstracts.")
        return
    page = map_page(run.study.name, frames["drug_map"], frames["drug_neighbours"], run.is_simulated)
    path.write_text(page, encoding="utf-8")


def _show(folder: StudyFolder, frames: Frames) -> None:
    for rankings in (
        frames["literature_rankings"].filter("is_study_disease").partition_by("disease_id")
    ):
        harms = frames["literature_harms"].filter(disease_id=rankings["disease_id"][0])
        for title, lines in drug_tables(rankings, harms, TOP).items():
            show(title, lines)
    if len(tests := frames.get("literature_validation", pl.DataFrame())):
        show("Known uses among nine random drugs", tests.with_columns(pl.col(pl.Float64).round(3)))
    tell(CAUTION)
    tell(f"See {folder.report}" + (f" and {FILE_NAME}" if "drug_map" in frames else ""))
