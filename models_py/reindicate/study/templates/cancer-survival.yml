# Which drugs, started after a diagnosis of colorectal cancer, are followed by longer life?
# Point `source` at your data, then run
#   reindicate screen study.yml --dry-run     counts and power, with no training
#   reindicate screen study.yml
# Paths are relative to this file. No clinician has reviewed the codes: check them against your data.
name: colorectal cancer survival

source:
  format: omop                  # marketscan | omop | tuva | synpuf; it must record deaths
  path: claims
  # death_grace_days: 60        # a death this soon after enrolment ends still counts

# One claim is often a suspicion that was then ruled out. The disease dates from the second.
disease:
  name: colorectal cancer
  icd9: [153, 154.0, 154.1]
  icd10: [C18-C20]
  min_claims: 2
  min_days_apart: 30
  inpatient_suffices: true

outcomes:
  # People near death start drugs for symptoms and stop starting preventive ones, so the first look
  # deadly and the second life-saving. The lag leaves out deaths in the first 180 days, which lessens
  # this and does not remove it.
  - {name: death, death: true, lag_days: 180}

eligibility:
  min_age: 18
  # sex: female
  # A window counts days from the index date, ends included. Without one, all history counts.
  exclude_conditions:
    - {name: palliative care, icd9: [V66.7], icd10: [Z51.5]}

# Claims lack the stage. These stand in for it, and every trial must balance them.
covariates:
  - {name: spread to lymph nodes, icd9: [196], icd10: [C77]}
  - {name: distant metastases, icd9: [197, 198], icd10: [C78, C79]}
  - {name: visit for chemotherapy, icd9: [V58.11], icd10: [Z51.11]}
  - {name: cachexia, icd9: [799.4], icd10: [R64]}
  # - {name: colectomy, procedures: [44140-44160]}
  # - {name: low albumin, measurement: {loinc: [1751-7], below: 3.5, unit: g/dL}}

candidates:
  min_users: 500

comparator:
  strategies: [pooled, same_class]    # the first is the primary analysis
  # exclude: [L01, A04, N02A]         # cancer drugs, antiemetics and opioids mark the disease's course

design:
  baseline_days: 365
  follow_up_days: 1095
  challenge_lag_days: 365       # every benefit is estimated again without the first year's deaths
