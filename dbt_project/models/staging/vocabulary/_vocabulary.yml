sources:
  - name: vocabulary
    schema: raw
    description: Crosswalk files, an Athena export, RxNorm's RRF release or RED BOOK, in any mix.
    config:
      meta:
        ignored: >-
          concept_(class|synonym|cpt4)|domain|relationship|vocabulary|source_to_concept_map|icd_ccs|rxn(atomarchive|cui|cuichanges|doc|sab|sty)
    tables:
      - name: ndc_ingredient
        description: One row per product and ingredient.
        config:
          meta:
            files: ndc_ingredient
            needs: {ndc: text, ingredient_id: text, ingredient_name: text}
            takes: {route: [text, route, dose_form], atc_code: text}
      - name: ingredient_atc
        description: One row per ingredient and ATC code.
        config:
          meta:
            files: ingredient_atc
            needs: {ingredient_id: text, atc_code: text}
            takes: {is_primary: integer}
      - name: atc_names
        description: One row per ATC code.
        config:
          meta:
            files: atc
            needs: {atc_code: text, atc_name: text}
      - name: concept
        description: One row per OMOP concept.
        config:
          meta:
            files: concept
            tabs_are_quoted: false
            needs:
              concept_id: integer
              concept_name: text
              vocabulary_id: text
              concept_class_id: text
              concept_code: text
            takes: {standard_concept: text, valid_start_date: text, valid_end_date: text}
      - name: concept_relationship
        description: One row per valid link from a concept to a simpler or a standard one.
        config:
          meta:
            files: concept_relationship
            tabs_are_quoted: false
            needs: {concept_id_1: integer, concept_id_2: integer, relationship_id: text}
            takes: {invalid_reason: text}
            keeps_on_server: true
            keep: >-
              concept_id_1 != concept_id_2 and coalesce(invalid_reason, '') not in ('D', 'U')
              and relationship_id in (
              'Maps to', 'Is a', 'Consists of', 'RxNorm has ing', 'Tradename of', 'Contains',
              'Quantified form of', 'Marketed form of', 'Box of', 'Form of', 'RxNorm has dose form',
              'ATC - RxNorm', 'ATC - RxNorm pr lat', 'ATC - RxNorm sec lat', 'ATC - RxNorm sec up')
      - name: concept_ancestry
        description: OMOP's concept_ancestor. One row per concept and ancestor.
        config:
          meta:
            files: concept_ancestor
            needs: {ancestor_concept_id: integer, descendant_concept_id: integer}
      - name: drug_strength
        description: One row per drug concept and ingredient.
        config:
          meta:
            files: drug_strength
            needs: {drug_concept_id: integer, ingredient_concept_id: integer}
      - name: rxnconso
        description: One row per RxNorm or ATC name of an RxNorm concept.
        config:
          meta:
            files: rxnconso
            header: [rxcui, lat, ts, lui, stt, sui, ispref, rxaui, saui, scui, sdui, sab, tty, code,
                     str, srl, suppress, cvf]
            needs: {rxcui: integer, sab: text, tty: text, code: text, str: text}
            keep: sab in ('RXNORM', 'ATC') and tty not in ('SY', 'TMSY', 'PSN', 'ET')
      - name: rxnrel
        description: One row per link from rxcui2 to a simpler rxcui1.
        config:
          meta:
            files: rxnrel
            header: [rxcui1, rxaui1, stype1, rel, rxcui2, rxaui2, stype2, rela, rui, srui, sab, sl,
                     dir, rg, suppress, cvf]
            needs: {rxcui1: integer, rxcui2: integer, rela: text, sab: text}
            keep: >-
              sab = 'RXNORM' and rela in (
              'consists_of', 'has_ingredient', 'tradename_of', 'contains', 'quantified_form_of',
              'form_of')
      - name: rxnsat
        description: One row per NDC of an RxNorm concept.
        config:
          meta:
            files: rxnsat
            header: [rxcui, lui, sui, rxaui, stype, code, atui, satui, atn, sab, atv, suppress, cvf]
            needs: {rxcui: integer, atn: text, sab: text, atv: text}
            keep: atn = 'NDC'
      - name: red_book
        description: MarketScan's RED BOOK. One row per NDC.
        config:
          meta:
            files: 'red[ _-]?book'
            needs: {ndcnum: text, gennme: text}
            takes: {roads: [text, roads, route], roacd: text, mstfmds: text}

  - name: reference
    schema: raw
    description: AHRQ's single-level Clinical Classifications Software for diagnoses.
    tables:
      - name: ccs_codes
        description: One row per ICD version and code.
        config:
          meta:
            files: ccs_codes
            needs: {icd_version: integer, code: text, ccs: integer}
      - name: ccs_groups
        description: One row per group.
        config:
          meta:
            files: ccs_groups
            needs: {ccs: integer, ccs_label: text}

  - name: drug_names
    schema: study
    tables:
      - name: salts
        description: One row, with the patterns by which a salt is stripped from a drug's name.

models:
  - name: stg_vocabulary__ingredients
    description: >-
      One row per ingredient of each vocabulary. Those that share a name share one ingredient_id:
      the crosswalk's, else OMOP's, else RxNorm's, else RED BOOK's. RxNorm's concept_id is its RxCUI,
      negated.
    config: {materialized: table}
  - name: stg_vocabulary__products
    description: >-
      One row per drug code (an NDC of 11 or 9 digits, or a HCPCS code) of each vocabulary and its
      ingredient, drug concept or ingredient's name, with the dates between which it is valid.
    config: {materialized: view}
  - name: stg_vocabulary__drug_links
    description: One row per step from a drug concept towards its ingredients or dose form.
    config: {materialized: view}
  - name: stg_vocabulary__red_book
    description: One row per NDC of RED BOOK and ingredient that its generic name lists.
  - name: stg_vocabulary__classes
    description: >-
      One row per drug concept and ATC code, but for codes of combinations. A lower distance is a
      more direct link.
