{{ diagnoses_of(ref('studied_people')) }}
