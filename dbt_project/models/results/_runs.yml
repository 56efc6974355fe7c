version: 2

models:
  - name: runs
    description: One row per finished run.
    config: &mart
      materialized: view
      tags: [screen]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [run_id]}}]
    columns:
      - name: run_id
        data_type: varchar
        description: The run's id, which starts with its time in UTC.
      - name: kind
        data_type: varchar
        description: screen, one_drug, confirm, report_card, literature, offlabel, preclinical or combine.
      - name: is_latest
        data_type: boolean
        meta: {derived: true}
        description: Whether it is the newest run of its kind. A one_drug run never is.
      - name: run_number
        data_type: bigint
        description: 1 for the study's first run, and so on.
      - name: study_name
        data_type: varchar
        description: The study's name.
      - name: database
        data_type: varchar
        description: "`source.name`, or else the study's name."
      - name: disease
        data_type: varchar
        description: The study's disease, or `everyone`.
      - name: follow_up_days
        data_type: bigint
        description: The day after the index date at which risks are compared.
      - name: looks_ahead
        data_type: boolean
        description: Whether its protocol lets the future decide who is in a trial.
      - name: caveat
        data_type: varchar
        description: Its protocol's warning, if it has one.
      - name: cohort_rules
        data_type: varchar
        description: The rules that its protocol switches on and off, as JSON.
      - name: started_at
        data_type: timestamp
        description: When the run began, in UTC.
      - name: finished_at
        data_type: timestamp
        description: When its results were stored, in UTC.
      - name: is_simulated
        data_type: boolean
        description: Whether its data are simulated.
      - name: seed
        data_type: bigint
        description: The study's seed.
      - name: min_cell_count
        data_type: bigint
        description: Counts below this are hidden. The stricter of the run's own setting and the study's present one.
      - name: round_to
        data_type: bigint
        description: Other counts are multiples of this. The stricter of the two settings, likewise.
      - name: study
        data_type: varchar
        description: The study with every default filled in, as JSON.
      - name: inputs
        data_type: varchar
        description: Fingerprints of what the run read, as JSON.
      - name: versions
        data_type: varchar
        description: Versions of reindicate and its libraries, as JSON.
      - name: timings
        data_type: varchar
        description: Seconds in each step before the results were stored, as JSON.

  - name: attrition
    description: Who and what each cohort rule left out. One row per run, unit and rule.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, unit, step]}}]
    columns:
      - &run_id
        name: run_id
        data_type: varchar
        description: The run, as listed in `runs`.
      - name: unit
        data_type: varchar
        description: "What is counted: people, index_dates, drugs, classes, groups or combinations. Each line of index_dates_at_risk is one outcome's, and starts from all index dates."
      - name: step
        data_type: bigint
        meta: {exact: true}
        description: Order of the rule within its unit.
      - name: rule
        data_type: varchar
        description: The rule, in words.
      - name: n_remaining
        data_type: bigint
        meta: &of_people {count: index_dates, exact: "unit in ('drugs', 'classes', 'groups', 'combinations')"}
        description: Left after the rule.
      - name: n_lost
        data_type: bigint
        meta: *of_people
        description: Lost to the rule.

  - name: code_sets
    description: >-
      The codes that define the disease, outcomes and other code sets, those from files too. One row
      per run, code set and code or range.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, role, name, system, first_code, last_code, includes_descendants, is_excluded]
    columns:
      - *run_id
      - &role
        name: role
        data_type: varchar
        description: The part that the code set plays in the study.
      - &name
        name: name
        data_type: varchar
        description: The code set's name.
      - name: system
        data_type: varchar
        description: The coding system, such as icd9, icd10 or omop.
      - name: first_code
        data_type: varchar
        description: The code or concept id, or the start of a range, without dots.
      - name: last_code
        data_type: varchar
        description: The end of the range.
      - name: includes_descendants
        data_type: boolean
        description: Whether narrower codes count too.
      - name: is_excluded
        data_type: boolean
        description: Whether these codes are taken out of the set.

  - name: code_set_matches
    description: How many people each code set matched. One row per run and code set.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, role, name, problem]}}]
    columns:
      - *run_id
      - *role
      - *name
      - name: problem
        data_type: varchar
        description: What looks wrong with it, if anything.
      - name: n_people
        data_type: bigint
        meta: {count: people}
        description: People with a matching claim.

  - name: data_quality
    description: What became of the input rows. One row per run, input table, measure and detail.
    config: *mart
    data_tests:
      - grain:
          arguments: {columns: [run_id, source_table, measure, detail]}
          config: {where: "detail is not null or measure <> 'unmapped_code'"}
    columns:
      - *run_id
      - name: source_table
        data_type: varchar
        description: The input table.
      - name: measure
        data_type: varchar
        description: read (kept plus dropped), mapped, unmapped, unmapped_code, adjusted, merged, unobserved, not_read, enrolment_cut, died_in_grace_period, died_later, death_competes or death_does_not_compete.
      - name: detail
        data_type: varchar
        meta:
          # A rare code could itself point to a person, and so could free text in a column of codes.
          # The share of codes that are mapped gives the number that are not.
          hidden_if: >-
            case measure
              when 'unmapped_code' then hides_n_rows
                or not regexp_full_match(detail, '\(empty\)|(concept )?[A-Z]?[0-9][0-9A-Z.-]{0,13}')
              when 'mapped' then bool_or(hides_n_rows and measure in ('mapped', 'unmapped'))
                over (partition by run_id, source_table)
              else false
            end
        description: The reason, code or file.
      - name: severity
        data_type: varchar
        description: info or warning.
      - name: n_rows
        data_type: bigint
        meta: {count: rows}
        description: Input rows, or people for the table `people`.
