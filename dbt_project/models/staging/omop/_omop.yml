sources:
  - name: omop
    schema: raw
    description: OMOP CDM 5.2 to 5.4, as files or a DuckDB database.
    config:
      meta:
        ignored: >-
          attribute_definition|care_site|cdm_source|cohort(_attribute|_definition)?|(condition|dose|drug)_era|cost|device_exposure|episode(_event)?|fact_relationship|location|metadata|note(_nlp)?|payer_plan_period|provider|specimen|visit_detail
    tables:
      - name: omop_person
        description: One row per person.
        config:
          meta:
            files: person
            provides: people
            needs: {person_id: id, year_of_birth: integer, gender_concept_id: integer}
            takes: {person_id_text: [id_text, person_id], gender_source_value: text}
      - name: omop_death
        description: One row per death.
        config:
          meta:
            files: death
            needs: {person_id: id, death_date: [date, death_date, death_datetime]}
      - name: omop_observation_period
        description: One row per person and period.
        config:
          meta:
            files: observation_period
            provides: observation periods
            needs:
              person_id: id
              observation_period_start_date: date
              observation_period_end_date: date
      - name: omop_condition_occurrence
        description: One row per recorded condition.
        config:
          meta:
            files: condition_occurrence
            provides: conditions
            needs:
              person_id: id
              condition_concept_id: integer
              condition_start_date: [date, condition_start_date, condition_start_datetime]
            takes:
              condition_source_value: text
              condition_source_concept_id: integer
              condition_type_concept_id: integer
              condition_status_concept_id: integer
              visit_occurrence_id: id
      - name: omop_drug_exposure
        description: One row per dispensing, prescription or administration.
        config:
          meta:
            files: drug_exposure
            provides: drug exposures
            needs:
              person_id: id
              drug_concept_id: integer
              drug_exposure_start_date:
                [date, drug_exposure_start_date, drug_exposure_start_datetime]
            takes:
              drug_exposure_end_date: date
              days_supply: integer
              quantity: sign
              drug_source_value: text
              drug_source_concept_id: integer
              route_concept_id: integer
              route_source_value: text
              drug_type_concept_id: integer
      - name: omop_procedure_occurrence
        description: One row per procedure.
        config:
          meta:
            files: procedure_occurrence
            needs:
              person_id: id
              procedure_concept_id: integer
              procedure_date: [date, procedure_date, procedure_datetime]
            takes:
              procedure_source_value: text
              procedure_source_concept_id: integer
              visit_occurrence_id: id
      - name: omop_observation
        description: One row per observation. History and status diagnoses are among them.
        config:
          meta:
            files: observation
            needs:
              person_id: id
              observation_concept_id: integer
              observation_date: [date, observation_date, observation_datetime]
            takes:
              observation_source_value: text
              observation_source_concept_id: integer
              visit_occurrence_id: id
      - name: omop_measurement
        description: One row per measurement. One without a number may be a diagnosis.
        config:
          meta:
            files: measurement
            needs:
              person_id: id
              measurement_concept_id: integer
              measurement_date: [date, measurement_date, measurement_datetime]
            takes:
              measurement_source_value: text
              measurement_source_concept_id: integer
              visit_occurrence_id: id
              value_as_number: number
              unit_concept_id: integer
              unit_source_value: text
      - name: omop_visit_occurrence
        description: One row per visit.
        config:
          meta:
            files: visit_occurrence
            needs:
              person_id: id
              visit_occurrence_id: id
              visit_concept_id: integer
              visit_start_date: [date, visit_start_date, visit_start_datetime]
            takes: {visit_end_date: date}

models:
  - name: stg_omop__people
    description: One row per person, and one per death.
  - name: stg_omop__enrolment
    description: One row per observation period.
  - name: stg_omop__claims
    description: >-
      One row per condition, procedure, observation, measurement or visit. An ICD diagnosis counts
      as one in whichever of these tables its standard concept's domain put it.
  - name: stg_omop__fills
    description: One row per drug exposure.
  - name: stg_omop__measurements
    description: One row per measurement that has a number.
