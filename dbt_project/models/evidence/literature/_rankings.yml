version: 2

sources:
  - name: estimates
    description: What every literature run stored.
    tables:
      - name: literature_rankings
      - name: literature_harms
      - name: literature_subjects
      - name: literature_validation
      - name: literature_summary
      - name: literature_topics
      - name: literature_shared_topics
      - name: literature_topic_shares
      - name: literature_shared_concepts
      - name: literature_citations
      - name: drug_map
      - name: drug_neighbours

models:
  - name: literature_rankings
    description: >
      Drugs ranked for each disease by how close their abstracts are, and by what they state. One
      row per run and pair: every drug for the study's diseases, and otherwise the top 15 in either
      direction.
    config: &mart
      schema: marts
      materialized: view
      tags: [literature]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [run_id, disease_id, level, drug_id]}}]
    columns:
      - &run_id {name: run_id, data_type: varchar, description: "The run."}
      - &disease_id {name: disease_id, data_type: varchar, description: "The disease's id in the lexicon."}
      - &disease_name {name: disease_name, data_type: varchar, description: "The disease."}
      - &is_study_disease {name: is_study_disease, data_type: boolean, description: "Whether study.yml names it."}
      - {name: level, data_type: varchar, description: "ingredient or class."}
      - &drug_id {name: drug_id, data_type: varchar, description: "The drug's id in the lexicon, or the class's id."}
      - &drug_name {name: drug_name, data_type: varchar, description: "The drug or class."}
      - &drug_key {name: drug_key, data_type: varchar, description: "The drug's identity across all sources. Null for a class."}
      - {name: rank, data_type: integer, description: "Among the disease's drugs of this level; 1 is closest. Null for a harm, and for a drug that is merely close to a side effect, except under the paper's ranker."}
      - {name: n_ranked, data_type: integer, description: "Drugs of this level that were ranked."}
      - {name: disease_rank, data_type: integer, description: "Among the drug's diseases; 1 is closest. Null where rank is."}
      - {name: score, data_type: double, description: "The ranker's score; higher is closer."}
      - {name: z_score, data_type: double, description: "Distance against the disease's other drugs; lower is closer."}
      - {name: is_candidate, data_type: boolean, description: "Whether z_score is at most `literature.z_threshold`, the evidence is convincing, and it is no harm."}
      - {name: kl_divergence, data_type: double, description: "Symmetric KL divergence of the topics, in bits."}
      - {name: top_15_share, data_type: double, description: "The share of resamples with the drug in the top 15."}
      - {name: n_drug_abstracts, data_type: integer, description: "Abstracts that name the drug."}
      - {name: n_disease_abstracts, data_type: integer, description: "Abstracts that name the disease."}
      - &n_shared_abstracts {name: n_shared_abstracts, data_type: integer, description: "Abstracts that name the drug and the disease or a subtype."}
      - {name: is_known_indication, data_type: boolean, description: "Whether a table lists the use, or one for a form of the disease; for a class, of any member. Null without tables."}
      - {name: is_harm, data_type: boolean, description: "Whether the pair is in literature_harms."}
      - &is_contraindicated {name: is_contraindicated, data_type: boolean, description: "Whether a table lists the disease as a contraindication, and none as a use. Null without tables."}
      - &direction {name: direction, data_type: varchar, description: "What the abstracts say the drug does to the disease: treats, causes or unclear. Null for a class."}
      - &analogue_name {name: analogue_name, data_type: varchar, description: "The close analogue that the direction and the sentence come from. Null if they are the drug's own."}
      - &sentence {name: sentence, data_type: varchar, description: "The clearest sentence that names both. Null if none does."}
      - &doc_id {name: doc_id, data_type: varchar, description: "The id of the sentence's record."}
      - &pmid {name: pmid, data_type: varchar, description: "Its PubMed id, if it has one."}
  - name: literature_harms
    description: >
      Drugs that are set apart from a disease's ranking, because abstracts say that they cause it
      and no table lists the use, or because they are contraindicated. One row per run and pair.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, disease_id, drug_id]}}]
    columns:
      - *run_id
      - *disease_id
      - *disease_name
      - *is_study_disease
      - *drug_id
      - *drug_name
      - *drug_key
      - *n_shared_abstracts
      - *is_contraindicated
      - *direction
      - *analogue_name
      - *sentence
      - *doc_id
      - *pmid
  - name: literature_subjects
    description: >
      Every drug, class, disease and other chemical in the abstracts, and why it was not ranked. One
      row per run, kind and id.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, kind, id]}}]
    columns:
      - *run_id
      - {name: kind, data_type: varchar, description: "ingredient, class, disease, or chemical for one that does not count as a drug."}
      - {name: id, data_type: varchar, description: "Its id in the lexicon, or the class's id."}
      - {name: name, data_type: varchar, description: "Its name."}
      - *drug_key
      - {name: n_abstracts, data_type: integer, description: "Abstracts that name it. Null for a chemical."}
      - {name: left_out_because, data_type: varchar, description: "Why it is not ranked. Null if it is."}
  - name: literature_validation
    description: >
      The paper's test of each known use against nine random drugs, without the abstracts that name
      both. One row per run and ranker.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, ranker]}}]
    columns:
      - {name: run_id, data_type: varchar, description: "The run."}
      - {name: ranker, data_type: varchar, description: "combined, text, paper, or popularity (the number of abstracts alone)."}
      - {name: n_pairs, data_type: integer, description: "Known uses tested, ten times each."}
      - {name: top_1_share, data_type: double, description: "How often the true drug came first."}
      - {name: auc, data_type: double, description: "The share of random drugs that it beat."}
      - {name: accuracy, data_type: double, description: "Of the z-score rule among the ten drugs."}
      - {name: balanced_accuracy, data_type: double, description: "The mean of its sensitivity and specificity."}
      - {name: precision, data_type: double, description: "The share of its candidates that were the true drug."}
  - name: literature_summary
    description: >
      What a run read, left out and chose. One row per run and measure.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, position]}}]
    columns:
      - {name: run_id, data_type: varchar, description: "The run."}
      - {name: position, data_type: integer, description: "The order, from 1."}
      - {name: measure, data_type: varchar, description: "What is counted."}
      - {name: value, data_type: double, description: "Its value."}
