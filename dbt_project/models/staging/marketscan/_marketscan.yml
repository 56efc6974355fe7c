sources:
  - name: marketscan
    schema: raw
    description: Native MarketScan tables, one file per table and year, or the paper's extract.
    config:
      meta:
        ignored: '(ccae|mdcr|mdcd|medicaid)_?[pr]'
    tables:
      - name: marketscan_pharmacy
        description: Table D. One row per pharmacy claim.
        config:
          meta:
            files: '(ccae|mdcr|mdcd|medicaid)_?d|drugs?'
            example: ccaed161.sas7bdat or drug/drug16.csv
            provides: pharmacy claims
            needs: {enrolid: id, ndcnum: text, svcdate: date, daysupp: integer}
            takes: {metqty: sign, dobyr: integer, sex: text}
      - name: marketscan_inpatient_services
        description: Table S. One row per service during an admission.
        config:
          meta:
            files: '(ccae|mdcr|mdcd|medicaid)_?s'
            example: ccaes161.sas7bdat
            provides: medical claims
            needs:
              enrolid: id
              svcdate: date
              admdate: date
              diagnosis_codes: &diagnosis_codes [codes, pdx, 'dx\d+']
            takes: &medical_details
              procedure_codes: [codes, 'proc\d+', pproc]
              dxver: integer
              dobyr: integer
              sex: text
      - name: marketscan_admissions
        description: Table I. One row per admission.
        config:
          meta:
            files: '(ccae|mdcr|mdcd|medicaid)_?i|inpat(ient)?'
            example: inpatient/inpat16.csv
            provides: medical claims
            needs: {enrolid: id, admdate: date, diagnosis_codes: *diagnosis_codes}
            takes: {<<: *medical_details, disdate: date, days: integer}
      - name: marketscan_outpatient
        description: Tables O, F and L. One row per service, facility claim or long-term care claim.
        config:
          meta:
            files: '(ccae|mdcr|mdcd|medicaid)_?[ofl]|outpat(ient)?'
            example: outpatient/outpat16.csv
            provides: medical claims
            needs: {enrolid: id, svcdate: date, diagnosis_codes: *diagnosis_codes}
            takes:
              <<: *medical_details
              stdplac: integer
              billtyp: text
              caseid: id
              tsvcdat: date
      - name: marketscan_enrolment
        description: Table T, or the extract's Cohort. One row per person and month or span.
        config:
          meta:
            files: '(ccae|mdcr|mdcd|medicaid)_?t|cohort'
            example: ccaet161.sas7bdat or Cohort.csv
            provides: enrolment
            needs: {enrolid: id, dtstart: date, dtend: date}
            takes: &enrolment_details
              enrolid_text: [id_text, enrolid]
              rx: [integer, rx, drugcovg]
              mhsacovg: integer
              medicare: integer
              dobyr: integer
              sex: text
      - name: marketscan_annual_enrolment
        description: Table A. One row per person and year.
        config:
          meta:
            files: '(ccae|mdcr|mdcd|medicaid)_?a'
            example: ccaea161.sas7bdat
            provides: enrolment
            needs: {enrolid: id, year: integer, months: [integers, 'enrind\d+']}
            takes: *enrolment_details
      - name: marketscan_demographics
        description: The extract's demo. One row per person.
        config:
          meta:
            files: 'demo(graphics)?'
            needs: {enrolid: id, dobyr: integer, sex: text}
            takes: {enrolid_text: [id_text, enrolid]}

models:
  - name: stg_marketscan__people
    description: One row per statement of a person's birth year and sex, in any table.
  - name: stg_marketscan__enrolment
    description: One row per month or span of enrolment. Table A serves for years that T lacks.
  - name: stg_marketscan__claims
    description: One row per admission, inpatient service or outpatient service.
  - name: stg_marketscan__fills
    description: One row per pharmacy claim.
