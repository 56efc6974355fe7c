"""Snippets of notes as they are typed. They are model-written and model-labelled.

No rule has been tuned on them: write new ones before mending what these get wrong. A line starts
with + if the mention is a fact about the patient. Braces mark a condition, and <> a drug.
"""

import re

import polars as pl

from reindicate.evidence.text.context import add_context

SNIPPETS = """
+ 64 yo M hx {COPD} on 2L, no recent admits, in for routine f/u
- She denied any {dysuria}, urgency or frequency
- neg for wt loss, {night sweats}, adenopathy
- Exam: no LAD, no {thyromegaly}
+ Exam: no LAD. {Scoliosis} present.
- KUB without signs of {bowel obstruction}
- There's no indication of {heart failure} on exam
- No personal h/o {melanoma}
+ Denies CP but reports {fatigue}
+ No cough; {fever} to 102 last night
- Hasn't experienced {tinnitus}
- EEG showed no {seizures}
- LP ruled out {meningitis}
- {Lyme disease} titers came back negative
- pt is {seizure} free x 2 yrs
- (-) {rash} (-) joint pain (+) fatigue
+ (-) rash (-) joint pain (+) {fatigue}
- GU: -{hematuria}, +nocturia
+ GU: -hematuria, +{nocturia}
- Heart disease: Yes  {Diabetes}: No  Cancer: No
+ {Heart disease}: Yes  Diabetes: No  Cancer: No
+ Asthma - No / Eczema - No / {Hay fever} - Yes
- Asthma - No / {Eczema} - No / Hay fever - Yes
- {Tuberculosis}? N  Hepatitis? Y
+ Tuberculosis? N  {Hepatitis}? Y
- [x] Migraine [ ] {Vertigo} [ ] Tremor
+ [x] {Migraine} [ ] Vertigo [ ] Tremor
- {Ulcers}  ☐ Yes ☒ No
+ {Arthritis}  ☒ Yes ☐ No
- {Dysphagia}: absent
- Her father was treated for {lymphoma}
- Sis has {MS}
- PGM - {ovarian cancer}
- FH significant for {schizophrenia} in an uncle
- Husband recently tested positive for {COVID-19}
- Several kids at daycare have {conjunctivitis}
- Her mother is on <warfarin>
+ Mother states he had a {seizure} at school
+ Per wife, snoring and {apnea} most nights
+ Daughter manages meds incl <memantine>
+ Parents have been giving <acetaminophen> q6h
+ Grandma rubbed <hydrocortisone> on it
+ Came in with his sister for worsening {gout}
+ Mother died last year and he has had {insomnia} since
+ FHx neg. Personal hx of {kidney stones}.
- Patient declines <metformin> at this time
- Refuses to take <prednisone> again
- Not interested in starting <fluoxetine>
- <Ibuprofen> should be avoided with her CKD
+ Ibuprofen should be avoided with her {CKD}
- Beta blockers incl <propranolol> are contraindicated
- Cannot have <morphine>
- Taken off <amiodarone> by cardiology
- <Lisinopril> dc'd for cough
+ Lisinopril dc'd for {cough}
- No longer on <omeprazole>
- Has been off <sertraline> since March
- Holding home <apixaban> for procedure
- Prior auth for <dupilumab> was denied
- Allergic: <cephalexin>
- Intolerant of <atorvastatin>
- Could try <duloxetine> if this fails
- Talked about possibly adding <ezetimibe>
- Is thinking about <naltrexone>
+ Cont <metoprolol>, no dose change
+ No side effects with <escitalopram>
+ Denies missing <tacrolimus> doses
+ Doesn't like the taste of <lactulose> but takes it
+ Still wheezing in spite of <budesonide>
+ Not improving on <azithromycin>
+ No more reflux since <pantoprazole>
+ Stopped naproxen and started <celecoxib>
+ Should not stop <prednisone> abruptly
+ Uses <sumatriptan> when needed
+ Given <calcium> gluconate 1 g IV
- <Calcium> 10.9, phos 2.2
- Serum <iron> low at 22
- Last <phenytoin> level subtherapeutic
- Free <thyroxine> WNL
- <Acetaminophen> level <10
- Tox screen negative for <amphetamine>
- R/O {DVT}, doppler ordered
- Unlikely to be {angina}
- Monitor closely for {serotonin syndrome}
- RTC if {rash} develops
- Reviewed warning signs of {stroke}
- To prevent {osteoporosis}, weight-bearing exercise
- Up to date on {tetanus} vaccine
- High risk for {aspiration pneumonia}
- Mammogram to screen for {breast cancer}
- {Otitis media} has cleared up
+ Not taking anything for {constipation}
+ Never had surgery for her {endometriosis}
+ Isn't able to exercise b/c of {osteoarthritis}
+ No flares of {ulcerative colitis} this year
+ No meds, diet-controlled {diabetes}
+ no etoh no drugs hx of {pancreatitis}
+ UA neg, pain likely from {sciatica}
+ No improvement in {neuropathy}
+ Without insurance, cannot get care for {glaucoma}
"""
MENTION = re.compile(r"\{(?P<disorder>.+?)\}|<(?P<chemical>\w+)>")


def judge_snippets() -> pl.DataFrame:
    """text, and is_right."""
    rows = []
    for line in SNIPPETS.strip().splitlines():
        match = MENTION.search(line[2:])
        text = MENTION.sub(match[match.lastgroup], line[2:])
        rows.append((text, match.start(), match.end() - 2, match.lastgroup, line[0] == "+"))
    columns = ["text", "start", "end", "group", "is_fact"]
    snippets = pl.DataFrame(rows, columns, orient="row").with_row_index("doc_id")
    is_fact = ~pl.col("negated") & (pl.col("experiencer") == "patient")
    is_fact &= pl.col("temporality") != "hypothetical"
    return add_context(snippets, snippets).select("text", is_right=is_fact == pl.col("is_fact"))
