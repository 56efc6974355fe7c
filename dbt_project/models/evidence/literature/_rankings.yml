version: 2

sources:
  - name: estimates
    description: What every literature run stored.
    tables:
      - name: literature_rankings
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
      How close the abstracts of a drug are to those of a disease. Closeness can also mean a side
      effect or a contraindication. One row per run and pair: every drug for the study's diseases,
      and otherwise the top 15 in either direction.
    config: &mart
      schema: marts
      materialized: view
      tags: [literature]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [run_id, disease_id, level, drug_id]}}]
    columns:
      - {name: run_id, data_type: varchar, description: "The run."}
      - {name: disease_id, data_type: varchar, description: "The disease's id in the lexicon."}
      - {name: disease_name, data_type: varchar, description: "The disease."}
      - {name: is_study_disease, data_type: boolean, description: "Whether study.yml names it."}
      - {name: level, data_type: varchar, description: "ingredient or class."}
      - {name: drug_id, data_type: varchar, description: "The drug's id in the lexicon, or the class's id."}
      - {name: drug_name, data_type: varchar, description: "The drug or class."}
      - {name: drug_key, data_type: varchar, description: "The drug's identity across all sources. Null for a class."}
      - {name: rank, data_type: integer, description: "Among the disease's drugs of this level; 1 is closest."}
      - {name: n_ranked, data_type: integer, description: "Drugs of this level that were ranked."}
      - {name: disease_rank, data_type: integer, description: "Among the drug's diseases; 1 is closest."}
      - {name: score, data_type: double, description: "The ranker's score; higher is closer."}
      - {name: z_score, data_type: double, description: "Distance against the disease's other drugs; lower is closer."}
      - {name: is_candidate, data_type: boolean, description: "Whether z_score is at most `literature.z_threshold`."}
      - {name: kl_divergence, data_type: double, description: "Symmetric KL divergence of the topics, in bits."}
      - {name: top_15_share, data_type: double, description: "The share of resamples with the drug in the top 15."}
      - {name: n_drug_abstracts, data_type: integer, description: "Abstracts that name the drug."}
      - {name: n_disease_abstracts, data_type: integer, description: "Abstracts that name the disease."}
      - {name: n_shared_abstracts, data_type: integer, description: "Abstracts that name the drug and the disease or a subtype."}
      - {name: is_known_indication, data_type: boolean, description: "Whether a table lists the use; for a class, of any member. Null without tables."}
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
