version: 2

models:
  - name: precision_at_k
    description: >-
      One row per disease, scope, method and K, with the share of known treatments among the first K
      drugs.
    config: &mart
      materialized: view
      tags: [screen, literature, offlabel, preclinical]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [disease, scope, method, k]}}]
    columns:
      - name: disease
        data_type: varchar
        description: The disease.
      - name: scope
        data_type: varchar
        description: >-
          The drugs ranked, screened drugs or all drugs. Those without a label status are left out.
      - name: method
        data_type: varchar
        description: screen, or a pre-clinical baseline.
      - name: k
        data_type: bigint
        description: How many drugs are taken from the top.
      - name: n_drugs
        data_type: bigint
        description: Drugs ranked.
      - name: n_known
        data_type: bigint
        description: Known treatments among them.
      - name: expected_hits
        data_type: double
        description: Known treatments in the first K, averaged over every way to break ties.
      - name: precision
        data_type: double
        description: Those hits as a share of the drugs taken.
      - name: chance
        data_type: double
        description: The precision of a random order.

  - name: drug_linkage
    description: One row per kind of run, counting the drugs that could be linked.
    config: *mart
    data_tests: [grain: {arguments: {columns: [source]}}]
    columns:
      - name: source
        data_type: varchar
        description: screen, literature, offlabel or preclinical.
      - name: n_drugs
        data_type: bigint
        description: Drugs in its newest run.
      - name: n_linked
        data_type: bigint
        description: Those found in a knowledge file or in another kind of run.
      - name: n_unlinked
        data_type: bigint
        description: Those found nowhere else.
      - name: unlinked_drugs
        data_type: "varchar[]"
        description: Their names.

  - name: drug_identities
    description: One row per kind of run and drug in its newest run, with the identity that links them.
    config: *mart
    data_tests: [grain: {arguments: {columns: [source, drug_id]}}]
    columns:
      - {name: source, data_type: varchar, description: "screen, literature, offlabel or preclinical."}
      - {name: drug_id, data_type: varchar, description: The run's own id for the drug.}
      - {name: drug_name, data_type: varchar, description: The run's name for it.}
      - {name: drug_key, data_type: varchar, description: As in `candidate_evidence`.}

  - name: indication_matches
    description: One row per disease, indication and way of matching, near misses included.
    config: *mart
    data_tests: [grain: {arguments: {columns: [disease, indication, matched_by]}}]
    columns:
      - name: disease
        data_type: varchar
        description: The disease.
      - name: indication
        data_type: varchar
        description: The tables' name for the indication.
      - name: matched_by
        data_type: varchar
        description: name, id, code or same_concept. Null for a near miss, which is not counted.
      - name: n_drugs
        data_type: bigint
        description: Drugs listed for it.

  - name: knowledge_files
    description: One row per file of the study's indication and drug tables.
    config: *mart
    data_tests: [grain: {arguments: {columns: [source]}}]
    columns:
      - name: source
        data_type: varchar
        description: The file's name.
      - name: is_read
        data_type: boolean
        description: False for a file of a folder that names no drugs.
      - name: n_rows
        data_type: bigint
        description: Its rows about drugs.
      - name: n_unused_rows
        data_type: bigint
        description: Those without a drug, or without a disease in a table of uses.
