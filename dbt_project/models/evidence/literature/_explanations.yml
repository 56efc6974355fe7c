version: 2

models:
  - name: literature_topics
    description: >
      The topics. One row per run and topic.
    config: &mart
      schema: marts
      materialized: view
      tags: [literature]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [run_id, topic_id]}}]
    columns:
      - {name: run_id, data_type: varchar, description: "The run."}
      - {name: topic_id, data_type: integer, description: "The topic, within its run."}
      - {name: label, data_type: varchar, description: "Its commonest concepts."}
      - {name: corpus_share, data_type: double, description: "Its mean share of an abstract."}
  - name: literature_shared_topics
    description: >
      The topics that a top drug and the disease share most. One row per run, pair and topic.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, disease_id, drug_id, position]}}]
    columns:
      - {name: run_id, data_type: varchar, description: "The run."}
      - {name: disease_id, data_type: varchar, description: "The disease's id in the lexicon."}
      - {name: drug_id, data_type: varchar, description: "The drug's id in the lexicon, or the class's id."}
      - {name: position, data_type: integer, description: "The order, from 1."}
      - {name: topic_id, data_type: integer, description: "The topic, within its run."}
      - {name: drug_share, data_type: double, description: "The topic's share of the drug's profile."}
      - {name: disease_share, data_type: double, description: "Its share of the disease's profile."}
  - name: literature_topic_shares
    description: >
      For the stacked chart, a disease's five largest topics in its own profile and in those of its
      top drugs. One row per run, disease, profile and topic.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, disease_id, profile_id, topic_id]}}]
    columns:
      - {name: run_id, data_type: varchar, description: "The run."}
      - {name: disease_id, data_type: varchar, description: "The disease's id in the lexicon."}
      - {name: profile_id, data_type: varchar, description: "The disease or drug."}
      - {name: profile_name, data_type: varchar, description: "Its name."}
      - {name: position, data_type: integer, description: "0 for the disease, and otherwise the drug's rank."}
      - {name: topic_id, data_type: integer, description: "The topic, within its run."}
      - {name: share, data_type: double, description: "The topic's share of the profile."}
  - name: literature_shared_concepts
    description: >
      The concepts that a top drug and the disease share most. One row per run, pair and concept.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, disease_id, drug_id, position]}}]
    columns:
      - {name: run_id, data_type: varchar, description: "The run."}
      - {name: disease_id, data_type: varchar, description: "The disease's id in the lexicon."}
      - {name: drug_id, data_type: varchar, description: "The drug's id in the lexicon, or the class's id."}
      - {name: position, data_type: integer, description: "The order, from 1."}
      - {name: concept_id, data_type: varchar, description: "The concept's id in the lexicon."}
      - {name: concept_name, data_type: varchar, description: "The concept."}
      - {name: weight, data_type: double, description: "The smaller of the two shares of abstracts that name it, times its rarity."}
  - name: literature_citations
    description: >
      Abstracts to read about a top pair, and about any drug and a study's disease.
      One row per run, pair, relation and abstract.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, disease_id, drug_id, relation, position]}}]
    columns:
      - {name: run_id, data_type: varchar, description: "The run."}
      - {name: disease_id, data_type: varchar, description: "The disease's id in the lexicon."}
      - {name: drug_id, data_type: varchar, description: "The drug's id in the lexicon, or the class's id."}
      - {name: relation, data_type: varchar, description: "names_both, or drug or disease for one that names only that."}
      - {name: position, data_type: integer, description: "The order within the relation, from 1."}
      - {name: doc_id, data_type: varchar, description: "The record's id."}
      - {name: pmid, data_type: varchar, description: "Its PubMed id, if it has one."}
      - {name: title, data_type: varchar, description: "Its title, or its first words."}
      - {name: year, data_type: integer, description: "The year of publication."}
