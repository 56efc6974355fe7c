create table if not exists offlabel.events (
    person_id ubigint,
    event_date date,
    is_drug boolean,
    item_id integer,
    sentence_id bigint
);

create table if not exists offlabel.disease_ranges (
    disease_key varchar, icd_version integer, first_code varchar, last_code varchar
);

create table if not exists offlabel.disease_ids (disease_key varchar, identifier varchar);

create table if not exists offlabel.settings (n_people bigint, window_days integer);

create table if not exists estimates.offlabel_pairs (
    run_id varchar,
    evidence_source varchar,
    drug_id varchar,
    drug_name varchar,
    indication_id varchar,
    indication_name varchar,
    probability double,
    label_status varchar,
    is_finding boolean,
    n_patients bigint,
    n_drug_patients bigint,
    n_with_both bigint,
    n_drug_first bigint,
    drug_first_fraction double,
    severity double
);

create table if not exists estimates.offlabel_ablation (
    run_id varchar,
    evidence_source varchar,
    position integer,
    feature_set varchar,
    classifier varchar,
    is_selected boolean,
    n_features integer,
    n_train integer,
    n_test integer,
    precision double,
    specificity double,
    recall double,
    f1 double,
    auc double
);

create table if not exists estimates.offlabel_summary (
    run_id varchar,
    evidence_source varchar,
    position integer,
    measure varchar,
    value bigint,
    is_patient_level boolean
);
