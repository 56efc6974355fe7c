# SGLT2 inhibitors against DPP-4 inhibitors, added to metformin in type 2 diabetes.
# Point `source` at your data, then run
#   reindicate screen study.yml --dry-run     counts and power, with no training
#   reindicate screen study.yml
# Paths are relative to this file. No clinician has reviewed the codes: check them against your data.
name: SGLT2 against DPP-4 inhibitors

source:
  format: omop                  # marketscan | omop | tuva | synpuf
  path: claims

disease:
  name: type 2 diabetes
  icd9: [250.x0, 250.x2]
  icd10: [E11]

outcomes:
  - name: admission for heart failure
    icd9: [428]
    icd10: [I50]
    setting: inpatient
    # position: primary         # surer, where the data mark the principal diagnosis
    prior: allow                # people who had it before stay, and their next admission counts
    acute: true                 # an effect is expected within months
  - name: heart attack or stroke
    any_of:
      - {icd9: [410], icd10: [I21], setting: inpatient}
      - {icd9: [433.x1, 434.x1], icd10: [I63], setting: inpatient}
      # - {death: true}         # where the data record deaths
    prior: allow

eligibility:
  min_age: 18
  # A window counts days from the index date, ends included. Without one, all history counts.
  require:
    - {name: metformin, drugs: [metformin], window: [-180, -1]}
  exclude_conditions:
    - {name: end-stage kidney disease, icd9: [585.6], icd10: [N18.6]}

# covariates:                   # always adjusted for, beside the automatic ones
#   - {name: HbA1c over 9%, measurement: {loinc: [4548-4], above: 9, unit: "%"}}

candidates:
  groups:                       # names, ids or ATC codes; a group's name can stand for a drug
    SGLT2i: [canagliflozin, dapagliflozin, empagliflozin]
    DPP4i: [A10BH]
  levels: [group]
  only: [SGLT2i]
  min_users: 100

comparator:
  strategies: [named]           # both arms are new to both groups
  drugs: [DPP4i]

design:
  baseline_days: 365
  washout_days: 365             # a start follows this long without the drug; by default, ever
  follow_up: on_treatment       # ends on stopping or crossing over; or intention_to_treat
  gap_days: 30                  # a drug is stopped this long after its supply ends
  follow_up_days: 365
