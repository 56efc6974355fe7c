version: 2

models:
  - name: drug_map
    description: >
      Where a drug lies on the t-SNE map. One row per run and drug.
    config: &mart
      schema: marts
      materialized: view
      tags: [literature]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [run_id, drug_id]}}]
    columns:
      - {name: run_id, data_type: varchar, description: "The run."}
      - {name: drug_id, data_type: varchar, description: "The drug's id in the lexicon, or the class's id."}
      - {name: drug_name, data_type: varchar, description: "The drug or class."}
      - {name: drug_key, data_type: varchar, description: "The drug's identity across all sources. Null for a class."}
      - {name: x, data_type: double, description: "The first axis, which has no meaning by itself."}
      - {name: "y", data_type: double, description: "The second axis."}
      - {name: atc_level_1, data_type: varchar, description: "The commonest first letter of its ATC codes."}
      - {name: n_abstracts, data_type: integer, description: "Abstracts that name it."}
  - name: drug_neighbours
    description: >
      The 50 drugs that are written about most like a drug. One row per run, drug and neighbour.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, drug_id, rank]}}]
    columns:
      - {name: run_id, data_type: varchar, description: "The run."}
      - {name: drug_id, data_type: varchar, description: "The drug's id in the lexicon, or the class's id."}
      - {name: drug_name, data_type: varchar, description: "The drug or class."}
      - {name: drug_key, data_type: varchar, description: "The drug's identity across all sources. Null for a class."}
      - {name: rank, data_type: integer, description: "1 is the nearest."}
      - {name: neighbour_id, data_type: varchar, description: "The neighbour's id in the lexicon."}
      - {name: neighbour_name, data_type: varchar, description: "The neighbour."}
      - {name: neighbour_key, data_type: varchar, description: "Its identity across all sources."}
      - {name: similarity, data_type: double, description: "The cosine of the 80 components."}
