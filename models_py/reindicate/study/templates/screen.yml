# The coronary artery disease study of Liu et al. (2021). Point `source` at your claims, then run
#   reindicate screen study.yml --dry-run     counts and power, with no training
#   reindicate screen study.yml
# Paths are relative to this file. Outside the code sets, the values shown are the defaults.
# `reindicate init --template cancer-survival` and `--template head-to-head` show other designs.
name: cad

source:
  format: marketscan            # marketscan | omop | tuva | synpuf
  path: claims                  # the delivery, as it came
  # name: ccae                  # what results call this database; by default the study's name
  # vocabulary: vocabulary      # an Athena export, or ndc_ingredient.csv; OMOP may bring its own
  # data_from: 2012-01-01       # the days that the claims cover; found from them unless given
  # data_to: 2019-12-31
  # drug_classes: {dexamethasone: H02AB}    # for an ingredient in several ATC classes

# A code set takes any of:
#   icd9, icd10   prefixes or ranges, dots optional; 433.x1 means any fourth digit
#   concepts      OMOP concept ids, descendants included
#   file          a table with `code` and `system` columns, or an ATLAS concept set (.json)
#   procedures    CPT, HCPCS or ICD procedure codes and ranges
#   drugs         fills, by name, id, ATC code or group
#   measurement   a laboratory result, as {loinc: [4548-4], above: 9, unit: "%"}
#   death: true   death from any cause
#   any_of        a list of entries with any of these
# For a prevention study, write `disease: everyone`.
disease:
  name: coronary artery disease
  icd9: [410-414]
  icd10: [I20-I25]

# Heart failure: 428 is the best validated ICD-9 code (systematic review, PMC3808171). The ICD-10
# codes are heart failure codes of AHRQ's Elixhauser set, and the other ICD-9 codes are their
# rheumatic and hypertensive counterparts.
# Acute stroke: the haemorrhagic and ischaemic codes of McCormick et al., PLoS ONE 2015, 10:e0135834,
# with 433 and 434 kept to their "with infarction" forms.
# Hospital claims are the most accurate: `setting: inpatient` gives fewer and surer events.
outcomes:
  - name: heart failure or stroke
    icd9: [428, 398.91, 402.x1, 404.x1, 404.x3, 430, 431, 433.x1, 434.x1, 436]
    icd10: [I50, I09.81, I11.0, I13.0, I13.2, I60, I61, I63]
    setting: any                # any | inpatient
    position: any               # any | primary
    prior: exclude              # allow keeps people who had it before, and counts their next
    min_claims: 1               # with 2, the event is dated at the confirming claim
    # min_days_apart: 30        # these three, with min_claims: 2, make the usual
    # max_days_apart: 365       # "one hospital claim, or two others 30 to 365 days apart"
    # inpatient_suffices: true
    lag_days: 0                 # people with an event in this many first days are left out
    acute: false                # true if a drug's effect is expected within weeks, as on bleeding

eligibility:
  # min_age: 18
  # max_age: 85
  # sex: female
  # index_from: 2013-01-01
  # index_to: 2016-12-31
  require: []                   # code sets, each in all history or a `window` such as [-180, -1]
  exclude_conditions: []        # the same
  exclude_drugs: []             # names, ids or ATC codes, on or before the index date

covariates: []                  # code sets always adjusted for, beside the automatic ones

candidates:
  levels: [ingredient]          # ingredient | class | combination | group
  groups: {}                    # drugs tried as one, as {SGLT2i: [empagliflozin, canagliflozin]}
  only: []                      # names, ids, ATC codes or `a + b`; empty means every drug
  min_users: 500
  max_combinations: 50

comparator:
  strategies: [pooled]          # pooled | same_class | named; the first is the primary analysis
  drugs: []                     # for named
  exclude: []
  atc_level: 2                  # for same_class

design:
  protocol: new_user            # liu2021 reproduces the paper, whose rules look into the future
  baseline_days: 365
  # washout_days: 365           # a start follows this long without the drug; by default, ever
  follow_up: intention_to_treat # on_treatment also ends it on stopping or crossing over
  follow_up_days: 730
  holdout: 0                    # 0.4 keeps 40% of people out of every screen, for `confirm`

analysis:
  propensity: [lstm]            # lstm | logistic | lstm_per_drug; the first is the primary analysis
  estimand: att                 # att | ate | overlap; liu2021 uses ate
  exclude_covariates: []        # code sets left out of the automatic covariates
  fdr: 0.05
  seed: 0

publish:
  min_cell_count: 11            # smaller counts are published as null
  round_to: 5                   # other counts are rounded to a multiple of this

knowledge:                      # marks hits as indicated or new, and feeds `reindicate preclinical`
  indications: []               # DrugCentral, repoDB, MEDI, or a CSV of drug and disease
  drugs: []                     # synonyms, targets and structures: DrugCentral or DrugBank
  profiles: []                  # tables of a drug and numbers, such as docking scores
  disease_names: []             # other names that those tables use for the disease

# Negative controls are conditions that no drug should cause or prevent, whose apparent effects measure
# the bias that is left. By default they are 36 built-in, mostly mechanical conditions that no clinician
# has reviewed: the report lists them, so check them against your drugs. Name your own here, or turn
# them off with `negative_controls: []`.
# negative_controls:
#   - {name: ingrowing nail, icd9: [703.0], icd10: [L60.0], except_drugs: [isotretinoin, H02AB]}
