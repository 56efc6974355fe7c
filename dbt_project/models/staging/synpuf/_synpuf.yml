sources:
  - name: synpuf
    schema: raw
    description: CMS's DE-SynPUF files, under their own names.
    tables:
      - name: synpuf_beneficiary
        description: One row per person and year. Only the file's name gives the year.
        config:
          meta:
            files: '.*beneficiary.*'
            example: DE1_0_2008_Beneficiary_Summary_File_Sample_1.csv
            provides: beneficiaries
            needs:
              desynpuf_id: id
              bene_birth_dt: date
              bene_sex_ident_cd: text
              plan_cvrg_mos_num: integer
            takes:
              desynpuf_id_text: [id_text, desynpuf_id]
              bene_death_dt: date
              bene_hi_cvrage_tot_mons: integer
              bene_smi_cvrage_tot_mons: integer
              bene_hmo_cvrage_tot_mons: integer
      - name: synpuf_inpatient
        description: One row per inpatient claim segment.
        config:
          meta:
            files: '.*inpatient.*'
            example: DE1_0_2008_to_2010_Inpatient_Claims_Sample_1.csv
            provides: medical claims
            needs:
              desynpuf_id: id
              clm_admsn_dt: date
              diagnosis_codes: &diagnosis_codes
                [codes, 'icd9_dgns_cd_\d+', 'line_icd9_dgns_cd_\d+', admtng_icd9_dgns_cd]
            takes:
              clm_from_dt: date
              nch_bene_dschrg_dt: [date, nch_bene_dschrg_dt, clm_thru_dt]
              procedure_codes: &procedure_codes [codes, 'icd9_prcdr_cd_\d+', 'hcpcs_cd_\d+']
      - name: synpuf_outpatient
        description: One row per outpatient or carrier claim.
        config:
          meta:
            files: '.*(outpatient|carrier).*'
            example: DE1_0_2008_to_2010_Carrier_Claims_Sample_1A.csv
            provides: medical claims
            needs: {desynpuf_id: id, clm_from_dt: date, diagnosis_codes: *diagnosis_codes}
            takes: {clm_thru_dt: date, procedure_codes: *procedure_codes}
      - name: synpuf_drug_events
        description: One row per prescription drug event.
        config:
          meta:
            files: '.*prescription.*'
            example: DE1_0_2008_to_2010_Prescription_Drug_Events_Sample_1.csv
            provides: drug events
            needs: {desynpuf_id: id, srvc_dt: date, prod_srvc_id: text, days_suply_num: integer}
            takes: {qty_dspnsd_num: sign}

models:
  - name: stg_synpuf__people
    description: One row per person and year, for what it says of the person.
  - name: stg_synpuf__enrolment
    description: >-
      One row per person and year. The files count months of Parts A, B and D, and in an HMO,
      without naming them. Those with all three parts and no HMO run from January, or up to
      December for someone who was not covered the year before and is the year after.
  - name: stg_synpuf__claims
    description: One row per inpatient, outpatient or carrier claim.
  - name: stg_synpuf__fills
    description: One row per prescription drug event.
