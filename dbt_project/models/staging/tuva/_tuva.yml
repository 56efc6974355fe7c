sources:
  - name: tuva
    schema: raw
    description: The Tuva Project's claims input layer, keyed on person_id or the older patient_id.
    config:
      meta:
        # The clinical input layer, whose medication table has a pharmacy claim's columns.
        ignored: >-
          appointment|condition|encounter|immunization|location|medication|observation|patient|practitioner|procedure|provider_attribution
    tables:
      - name: tuva_eligibility
        description: One row per person and span of enrolment.
        config:
          meta:
            files: eligibility
            provides: enrolment
            needs:
              person_id: &person_id [id, person_id, patient_id]
              enrollment_start_date: date
              enrollment_end_date: date
              birth_date: date
              gender: [text, gender, sex]
            takes: {person_id_text: [id_text, person_id, patient_id], death_date: date}
      - name: tuva_medical_claim
        description: One row per claim line.
        config:
          meta:
            files: medical_claims?
            example: medical_claim.csv
            provides: medical claims
            needs:
              person_id: *person_id
              claim_start_date: [date, claim_start_date, claim_line_start_date]
              diagnosis_codes: [codes, 'diagnosis_code_\d+']
            takes:
              claim_line_start_date: date
              claim_end_date: date
              admission_date: date
              discharge_date: date
              bill_type_code: text
              place_of_service_code: text
              diagnosis_code_type: text
              procedure_codes: [codes, 'procedure_code_\d+', hcpcs_code]
      - name: tuva_pharmacy_claim
        description: One row per claim line.
        config:
          meta:
            files: pharmacy_claims?
            example: pharmacy_claim.csv
            provides: pharmacy claims
            needs: {person_id: *person_id, ndc_code: text, dispensing_date: date}
            takes: {days_supply: integer, quantity: sign}
      - name: tuva_lab_result
        description: One row per laboratory result, from the clinical input layer.
        config:
          meta:
            files: lab_results?
            needs:
              person_id: *person_id
              result: text
              test_codes: [codes, 'normalized_(component_)?code', 'source_(component_)?code']
            takes:
              result_date: [date, 'result_date(time)?']
              collection_date: [date, 'collection_date(time)?']
              test_names:
                [codes, 'normalized_(component_)?description', 'source_(component_)?description']
              units: [codes, source_units, normalized_units]
              status: text

models:
  - name: stg_tuva__people
    description: One row per span of enrolment, for what it says of the person.
  - name: stg_tuva__enrolment
    description: One row per span of enrolment.
  - name: stg_tuva__claims
    description: One row per medical claim line.
  - name: stg_tuva__fills
    description: One row per pharmacy claim line.
  - name: stg_tuva__measurements
    description: One row per laboratory result.
