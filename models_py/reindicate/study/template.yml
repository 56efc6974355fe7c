# The coronary artery disease study of Liu et al. (2021). Point `source` at your claims, then run
#   reindicate screen study.yml --dry-run     counts and power, with no training
#   reindicate screen study.yml
# Paths are relative to this file. Outside the code sets, the values shown are the defaults.
name: cad

source:
  format: marketscan            # marketscan | omop | tuva | synpuf
  path: claims                  # the delivery, as it came
  # name: ccae                  # what results call this database; by default the study's name
  # vocabulary: vocabulary      # an Athena export, or ndc_ingredient.csv; OMOP may bring its own
  # drug_classes: {dexamethasone: H02AB}    # for an ingredient in several ATC classes

# A code set takes any of:
#   icd9, icd10   prefixes or ranges, dots optional; 433.x1 means any fourth digit
#   concepts      OMOP concept ids, descendants included
#   file          a table with `code` and `system` columns, or an ATLAS concept set (.json)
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
    min_claims: 1               # with 2, the event is dated at the confirming claim
    # min_days_apart: 30        # these three, with min_claims: 2, make the usual
    # max_days_apart: 365       # "one hospital claim, or two others 30 to 365 days apart"
    # inpatient_suffices: true
    lag_days: 0                 # people with an event in this many first days are left out

eligibility:
  # min_age: 18
  # max_age: 85
  # index_from: 2013-01-01
  # index_to: 2016-12-31
  exclude_conditions: []        # code sets, on or before the index date
  exclude_drugs: []             # names, ids or ATC codes, on or before the index date

covariates: []                  # code sets always adjusted for, beside the automatic ones

candidates:
  levels: [ingredient]          # ingredient | class | combination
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
  follow_up_days: 730

analysis:
  propensity: [lstm]            # lstm | logistic | lstm_per_drug; the first is the primary analysis
  estimand: att                 # att | ate | overlap; liu2021 uses ate
  fdr: 0.05
  seed: 0

publish:
  min_cell_count: 11            # smaller counts are published as null

knowledge:                      # marks hits as indicated or new, and feeds `reindicate preclinical`
  indications: []               # DrugCentral, repoDB, MEDI, or a CSV of drug and disease
  drugs: []                     # synonyms, targets and structures: DrugCentral or DrugBank
  profiles: []                  # tables of a drug and numbers, such as docking scores
  disease_names: []             # other names that those tables use for the disease

# Common, mostly mechanical conditions that few drugs should cause or prevent. Their apparent effects
# measure the bias that is left; with 20 or more that can be estimated, q-values are calibrated.
# This is a starting list that no clinician has reviewed: check it against your drugs. To spare a
# drug that may truly affect one, add for example `except_drugs: [isotretinoin, H02AB]` to it.
negative_controls:
  - {name: impacted cerumen, icd9: [380.4], icd10: [H61.2]}
  - {name: presbyopia, icd9: [367.4], icd10: [H52.4]}
  - {name: astigmatism, icd9: [367.2], icd10: [H52.2]}
  - {name: hypermetropia, icd9: [367.0], icd10: [H52.0]}
  - {name: chalazion, icd9: [373.2], icd10: [H00.1]}
  - {name: dermatochalasis, icd9: [374.87], icd10: [H02.83]}
  - {name: vitreous degeneration, icd9: [379.21], icd10: [H43.81]}
  - {name: foreign body on the eye, icd9: [930], icd10: [T15]}
  - {name: deviated nasal septum, icd9: [470], icd10: [J34.2]}
  - {name: ingrowing nail, icd9: [703.0], icd10: [L60.0]}
  - {name: corns and callosities, icd9: [700], icd10: [L84]}
  - {name: epidermal cyst, icd9: [706.2], icd10: [L72.0, L72.1, L72.3]}
  - {name: seborrheic keratosis, icd9: [702.1], icd10: [L82]}
  - {name: benign neoplasm of skin, icd9: [216], icd10: [D22, D23]}
  - {name: lipoma, icd9: [214], icd10: [D17]}
  - {name: hemangioma, icd9: [228.0], icd10: [D18.0]}
  - {name: viral warts, icd9: [078.10, 078.12, 078.19], icd10: [B07]}
  - {name: scar of skin, icd9: [709.2], icd10: [L90.5]}
  - {name: hallux valgus, icd9: [735.0], icd10: [M20.1]}
  - {name: hammer toe, icd9: [735.4], icd10: [M20.4]}
  - {name: calcaneal spur, icd9: [726.73], icd10: [M77.3]}
  - {name: plantar fasciitis, icd9: [728.71], icd10: [M72.2]}
  - {name: flat foot, icd9: [734], icd10: [M21.4]}
  - {name: lesion of plantar nerve, icd9: [355.6], icd10: [G57.6]}
  - {name: ganglion, icd9: [727.41-727.43], icd10: [M67.4]}
  - {name: trigger finger, icd9: [727.03], icd10: [M65.3]}
  - {name: carpal tunnel syndrome, icd9: [354.0], icd10: [G56.0]}
  - {name: lateral epicondylitis, icd9: [726.32], icd10: [M77.1]}
  - {name: derangement of knee, icd9: [717], icd10: [M22.4, M23]}
  - {name: spondylolisthesis, icd9: [738.4], icd10: [M43.0, M43.1]}
  - {name: somatic dysfunction, icd9: [739], icd10: [M99.0]}
  - {name: sprain of ankle, icd9: [845.0], icd10: [S93.4]}
  - {name: sprain of neck, icd9: [847.0], icd10: [S13.4, S16.1]}
  - {name: open wound of finger, icd9: [883], icd10: [S61.0-S61.3]}
  - {name: inguinal hernia, icd9: [550], icd10: [K40]}
  - {name: umbilical hernia, icd9: [551.1, 552.1, 553.1], icd10: [K42]}
