"""The English phrases that give a mention its context.

Case and punctuation are ignored, so "r/o" also matches "R.O.". Braces list alternatives. A phrase
inside a longer trigger does not count: that is how pseudo-triggers disarm real ones.
"""

from reindicate.evidence.text.context.roles import Role

_RELATIVE = (
    "{mother|father|mom|mum|dad|parent|parents|sister|sisters|brother|brothers|sibling|siblings"
    "|son|sons|daughter|daughters|aunt|aunts|uncle|uncles|cousin|cousins|niece|nephew|grandmother"
    "|grandfather|grandma|grandpa|grandparent|grandparents|grandmothers|grandfathers|grandson"
    "|granddaughter|relatives|family member|family members|stepmother|stepfather}"
)
_BE = "{is|are|was|were|has been|have been|had been}"
_FOUND = (
    "{seen|found|noted|present|identified|detected|demonstrated|visualized|observed|appreciated"
    "|evident|reported|elicited|palpable|palpated|heard|apparent|confirmed}"
)
_HISTORY = "{history|hx}"
_POSSESSIVE = "{his|her|their|my|your}"
_BECAUSE = (
    "because; b/c; bc; since; given; {secondary|due|attributed|owing} to; 2/2; d/t; setting of"
)

_GRAMMAR = {
    # Words that may stand between a trigger and the verb or mention that it is about.
    Role.FILLER: f"""
        a; an; the; any; {_POSSESSIVE}; that; he; she; they; it; this; there; to; be; been; being
        ever; yet; also; currently; presently; recently; previously; really; actually; formally
        personally; otherwise; even; now; still; often; usually; always; clearly; definitely
        regularly; routinely; consistently; since; again; further; more; acute; active; true
        {{appear|appears|seem|seems|going|able|want|wants|wish|willing|like|known|need|plan}} to
        {{think|believe|feel|felt|thought|recall|remember}}
    """,
    Role.AND: "and",
    Role.OR: "or",
    Role.CONTRAST: """
        but; however; although; though; except; whereas; nevertheless; apart from; aside from
        other than; besides; exception of
    """,
    Role.ABBREVIATION: "dr; mr; mrs; vs; e.g; i.e; approx; st",
    Role.CONTINUES: """
        of; for; or; and; any; the; to; no; denies; including; following; as; following symptoms
    """,
    Role.PSEUDO: f"""
        no {{|significant|interval|significant interval|appreciable|recent}} {{change|changes}}
        no {{|significant|real|much}} {{increase|decrease|improvement|relief|response|benefit}}
        no {{doubt|better|worse|worsening|progression|difference|help|effect|matter}}
        without {{|any|significant|much}} {{change|improvement|relief|difficulty|benefit|success}}
        without {{|any}} {{complication|complications|incident|issue|issues|problems}}
        {{not|cannot|can't|could not}} {{|be|been}} {{|entirely|completely}} {{ruled out|excluded}}
        {{not|cannot|can't}} {{rule out|exclude}}; not {{|yet|fully|completely}} resolved
        but not limited to; whether or not; if not; if needed; y/n; with {{or|and}} without
        day off; off label; no {{acute|apparent}} distress; no {{acute|overnight}} events
        {{told|informed}} {{|that}} {{he|she|they}} {{has|had|have}}
        no new {{complaints|concerns|issues}}; {{sleep|function|cope|manage|breathe}} without
        {{gram|triple|false|receptor|rh|coagulase|culture|node|her2|er|pr}} negative
        negative {{symptoms|pressure}}; {{partially|partly|nearly|almost|mostly}} resolved
        {_HISTORY} {{and physical|and examination|taking}}; {{social|natural}} {_HISTORY}
        {_HISTORY} of {{|the}} {{present|presenting}} {{illness|complaint}}
        {{day|days|hour|hours|week|weeks}} {_HISTORY} of; prior to; as if; off and on; on and off
        {{mother|father|mom|dad|parent}} of {{one|two|three|four|five|1|2|3|4|5|twins}}
        {{evidence|concern|concerns|suspicion|criteria|factors|support|findings|signs}} for
        {{significant|remarkable|notable}} for; {{diagnosed|associated|infected|contact}} with
    """,
}

_NEGATION = {
    Role.NEGATES_NEXT: f"""
        no; nil; zero; without; w/o; w/out; neither; nor; cannot see; none of; lack of; lacks
        {{deny|denies|denied|denying|deneis|deines|denys}}
        {{negative|neg|-ve|unremarkable}} for; negative; neg
        {_BE} negative for; free {{of|from}}; {{absence|resolution}} of; absent
        rather than; instead of; {{declines|declined|refuses|refused}}
        {{rules|ruled}} {{|him|her|the patient}} out {{|for}}; {_BE} ruled out for
        {{fails|failed}} to {{reveal|show|demonstrate|identify}}; not {_FOUND} any
        {{no|without|denies|denied}} {{|any|new}} {{complaints|complaint|reports}} of
        {{no findings|no evidence|nothing}} {{consistent with|suggestive of|to suggest}}
        {{low|little}} {{|clinical|index of}} {{suspicion|concern}} {{for|of}}; doubt
        low {{|clinical|pretest}} {{probability|likelihood}} {{for|of}}
        {{no|denies}} {{|any|known|recent}} {{sick|ill}} contacts
        {{denies|denied}} {{|that}} {{he|she}} {{has|had}}
        {{unlikely|less likely}} {{to be|to have|to represent}}; {{argues|argue}} against
    """,
    Role.NEGATES_PREVIOUS: f"""
        ruled out; {_BE} {{ruled out|excluded|negative|absent|denied|unlikely|declined}}
        {_BE} not {_FOUND}; not {_FOUND}; {{has|have}} not been {_FOUND}; no longer {_FOUND}
        {{|has|have|had|is|has since|now}} {{|completely|fully}} resolved; unlikely; doubtful
        {{came back|returned|test|tests|testing|screen|workup|swab|pcr|serology|all}} negative
        {{non reactive|nonreactive|undetectable}}; {{not|less}} likely; not suspected
        has not recurred; {_BE} {{unrevealing|nondiagnostic}}
        {{has|have}} {{|now|since|completely|fully}} {{cleared|subsided|disappeared|gone|abated}}
        {{is|are}} {{|now|completely}} gone; went away
    """,
    Role.NEGATING_PREFIX: "non",
    Role.NEGATING_SUFFIX: "free; negative; neg; -ve; absent; excluded",
    # "Not" negates a mention only through one of the verbs below: "not sleeping well with her
    # asthma" and "has not missed her insulin" affirm theirs.
    Role.NEGATES_VERB: """
        not; never; no longer; cannot; unable to; can't; cant; won't; wont
        {doesn|didn|don|hasn|haven|hadn|isn|wasn|aren|weren|couldn|wouldn|shouldn} t
        doesnt; didnt; dont; hasnt; havent; isnt; wasnt
    """,
    Role.HAVING_VERB: """
        have; has; had; having; is; was; {get|gets|got|getting}; {feel|felt|feeling}; aware of
        {report|reports|reported|reporting|endorse|endorsed|endorsing|describe|mention|voice}
        {complain|complains|complained|complaining} of; c/o; {suffer|suffers|suffering} from
        {experience|experiences|experienced|experiencing|notice|noticed|note|noted|see|seen}
        {show|shows|showed|shown|showing|reveal|revealed|demonstrate|demonstrated|exhibit|display}
        {become|became|know of|suffered from}
        {develop|developed|cause|caused|find|found|identify|detect|appreciate|observe|hear|elicit}
        {suggest|support|confirm|indicate|represent|suspect|meet criteria for|carry|sustain}
        {consistent|compatible|associated|present|presented|bothered} with; c/w; told
        {diagnosed|dx|dx'd|dxd} {with|w}
        {suggestive|indicative|typical|diagnostic} of; {concerning|suspicious|positive} for
        {accompanied|complicated|bothered} by; in; {due|related|secondary} to; look like
    """,
    Role.TAKING_VERB: """
        {take|takes|taken|took|taking|use|uses|used|using|try|tried|receive|received|receiving}
        {start|started|starting|restart|restarted|resume|begin|begun|initiate|initiated} {|on}
        {|stay|put|placed|go|go back} on; {cover|approve|authorize}
        {give|given|prescribe|prescribed|administer|administered|add|get|got|have|had}
        {fill|filled|refill|pick up|picked up|afford|tolerate|need|require|required|want}
        {recommend|recommended|continue|pursue}; treated with; interested in
        {drink|drinks|smoke|consume|abuse}
        {|good} candidate for; eligible for; {need|indication|role|plan|plans} for
    """,
    Role.ENDS_NEGATION: f"""
        positive; pos; present with; {{complains|complained|complaining}} of; c/o; admits; endorses
        reports; {{presents|presented|presenting}}; {_BECAUSE}; despite; which; who; still; yes
        {{cause|causes|source|etiology|reason|explanation}} {{of|for}}; admitted; here
        {{and|he|she|patient|pt}} {{has|had|does have|did have|is|was}}; {{does|did}} have
        treated; started; diagnosed; continue; continues; cont; takes; start; only; just; so; until
        after; while; when; now with; for {_POSSESSIVE}; remains; remained; as {{he|she}}; will
        needs; requests; wants
    """,
    # "No seizures on valproate" and "no visits for asthma" affirm what follows the preposition,
    # but a list may go on: "no pain on walking, fever or rash".
    Role.PAUSES_NEGATION: f"""
        on; with; w; for; from; about; regarding; during; {_POSSESSIVE}; has; is; was; are; were
        {{treatment|control|management|complications|exacerbation|flare|flares}} of
    """,
    Role.RESUMES_NEGATION: """
        or; such as; including; like; to {suggest|indicate}; {suggestive|evidence|signs} of
        {consistent|compatible|problems|problem|trouble|issues|difficulty} with
        {concerning|suspicious|worrisome} for
    """,
    Role.STARTS_CLAUSE: """
        he; she; they; we; i; patient; pt; there {is|are|was|were}; has; with; w; on; now; known
        mild; mildly; moderate; some; slight; trace; minimal; occasional; stable; ongoing; likely
        {showed|shows|showing|revealed|reveals|demonstrated}; incidental; {notable|significant} for
    """,
    Role.AFFIRMS_PREVIOUS: """
        {|is|are|was|remains} {|well|poorly|much} {controlled|stable|improved|improving|better}
        {|is|are|was|remains} {worse|worsening|unchanged|ongoing|uncontrolled|managed|treated}
        pos; positive
        {|is} at {goal|target|baseline}; {|is} {|the} likely {cause|culprit}; suspected; recurred
        persists; continues; x; since; {|was} {started|continued|increased|given|added}
    """,
    Role.YES: "yes; y; positive; pos; present; true; endorses; admits",
    Role.NO: """
        no; n; none; negative; neg; absent; denies; denied; never; nil; nope; false; 0
        not present; none {seen|known|reported|noted}; {patient|pt} denies; no history
        denied by {patient|pt}
    """,
}

_DRUGS = {
    Role.NOT_TAKEN_NEXT: """
        {hold|holding|held|withhold|withholding|withheld}; {hold|holding|held} off {|on}; off
        {stop|stopped|stopping|discontinue|discontinued|discontinuing|quit|d/c|d/c'd|dc'd}
        self {stopped|discontinued|d/c'd|dc'd}
        {avoid|avoids|avoiding|avoided|defer|deferred|deferring}; {avoidance|refusal|out} of
        {refuse|refusing|decline|declining}; {contraindication|contraindications} {to|for}
        {advised|advise|recommend|recommended|decided} against; {poor candidate|ineligible} for
        {stay away|refrain|abstain|abstains} from; {discontinuation|cessation} of; precludes
        {not|never} {|been|yet} {started|given|taken|used|filled|prescribed|administered|tried}
        not {tolerated|recommended|needed|required}
    """,
    Role.NOT_TAKEN_PREVIOUS: """
        contraindicated; on hold; held; withheld; stopped; discontinued; d/c'd; dc'd; avoided
        d/c {2/2|d/t|due to|secondary to|because|for|by}
        deferred; declined; refused; denied by; naive; {was|is} denied
        not {|be|been|yet} {started|given|taken|used|filled|prescribed|administered|tolerated}
        not {an option|indicated|recommended|appropriate|advised|covered|needed|required|safe}
        never {started|filled|taken|tried}
    """,
    Role.CONSIDERED_NEXT: """
        {discuss|discussed|discussing|offer|offered|considered|considering|contemplating}
        {talked|spoke|asked|asks|asking|think|thinking|read|inquired|questions} about
        {option|options|alternative|alternatives|possibility}; interested in; candidate for
        {could|may|might|would} {|also} {try|trial|start|add|need|require|benefit from|switch to}
        {allergic|allergy|allergies|intolerant|intolerance|anaphylaxis} {to|of}
        {reluctant|hesitant} {to|about}; {r/b|r/b/a|risks and benefits|pros and cons} of
        next {step|option|line|choice}
    """,
    Role.CONSIDERED_PREVIOUS: """
        allergy; allergies; allergic; intolerance; intolerant; {is|as|remains|would be} an option
        {|was|were|is being|may be|could be|can be|will be} {discussed|offered|considered}
    """,
    # After a condition, as in "if no better will add prednisone", the drug is only planned.
    Role.PLANNED_NEXT: "{will|would|can|then} {add|start|begin|try|give|prescribe|switch to}",
    # A drug that follows one of these is in use, whatever trigger came before.
    Role.IN_USE: f"""
        {{continue|continues|continued|continuing|cont|resume|resumed|restart|restarted|refilled}}
        {{start|started|begin|began|prescribed|gave|give|given|add|added|take|takes|taking|using}}
        {{increase|increased|increasing|decrease|decreased|reduce|reducing|tolerating|use}}
        {{switch|switched|change|changed}} {{|him|her}} to; replaced {{by|with}}; in favor of
        {{miss|missed|missing|skipping|doses|dose|compliance|adherence|agreed|agrees}}; current
        {{effects|effect|reaction|reactions|response}} {{of|to}}; on; with; from; {_POSSESSIVE}
        {{problems|problem|trouble|issues|difficulty}} with
    """,
    # Substances of the body that are also given as drugs.
    Role.ANALYTE: """
        sodium; potassium; chloride; bicarbonate; calcium; magnesium; phosphorus; phosphate; zinc
        copper; iron; ferritin; folate; folic acid; vitamin {a|d|d3|b12|b 12|b6}; b12; thiamine
        glucose; creatinine; urea; uric acid; albumin; bilirubin; ammonia; lactate; lactic acid
        cholesterol; triglycerides; cortisol; aldosterone; testosterone; estradiol; estrogen
        progesterone; prolactin; thyroxine; t4; t3; tsh; growth hormone; parathyroid hormone
        erythropoietin; fibrinogen; lipase; amylase; oxygen; carbon dioxide; co2; ethanol; alcohol
    """,
    Role.MEASURED_NEXT: """
        serum; plasma; blood; urine; urinary; csf; fasting; ionized; labs; lab; bmp; cmp; bloodwork
        {check|checked|checking|recheck|measure|measured|draw}; elevated
        {level|levels|concentration|concentrations} of
    """,
    Role.MEASURED_PREVIOUS: """
        {|serum|plasma|blood} {level|levels|lvl|concentration|concentrations}; assay; panel; trough
        {saturation|sat|sats|studies|clearance|excretion|deficiency|deficient|resistance}
    """,
    Role.LINKS_RESULT: "is; was; were; of; at; to; today; now; remains; came back; slightly",
    Role.RESULT: """
        low; high; normal; elevated; wnl; pending; within; borderline; total; free; order; ordered
    """,
    Role.LAB_UNIT: "dl; mmol; umol; nmol; pmol; ng; pg; miu; {meq|u|iu|mg|g|mcg|ug} l; mg dl",
    Role.DOSE_UNIT: """
        mg; mcg; g; gm; grams; meq; iu; units; ml; l; liters; tab; tabs; tablet; tablets; po; iv
        daily; bid; tid; qd; qhs; weekly; times; drinks; gel; patch
    """,
}

_PEOPLE = {
    Role.RELATIVE: f"""
        {_RELATIVE}; {{family|fam|familial|maternal|paternal}} {_HISTORY} {{|of}}; fh; fhx; famhx
        mgm; mgf; pgm; pgf; family h/o
    """,
    Role.OTHER_PERSON: """
        wife; husband; spouse; partner; friend; friends; roommate; coworker; coworkers; co worker
        girlfriend; boyfriend; fiance; fiancee; donor; classmate; classmates; neighbor; neighbour
        colleague; {sick|household} {contact|contacts}; {his|her|their} {child|children|kids|baby}
    """,
    Role.RELATIVE_PREVIOUS: f"""
        {{in|on}} {{|his|her|the|a|both|two|their|the patient's}} {{|maternal|paternal}} {_RELATIVE}
        {{in|runs in|run in}} {{the|his|her|their|my}} family; runs in family
        on {{|his|her|the}} {{maternal|paternal|mother's|father's}} side
    """,
    Role.ACCOMPANIES: f"""
        {{per|by|with|w|from|to|like|unlike}} {{|{_POSSESSIVE[1:-1]}|the|patient's|the patient's}}
    """,
    Role.DESCRIBES_PERSON: "who; whose; with; having; {found|noted|reported|said|thought} to",
    Role.AUXILIARY: "is; are; was; were; has; have; had; been; will; also; both; very; often; now",
    Role.CARING_VERB: """
        {report|reports|reported|state|states|stated|say|says|said|tell|tells|told|mentions}
        {note|notes|noted|notice|notices|noticed|observed|witnessed|saw|found|describe|describes}
        {feel|feels|think|thinks|thought|believe|believes|suspects|wonders|confirms|endorses}
        {deny|denies|denied|recalls|relates|adds|explains|provides|concerned|worried|worries}
        {ask|asks|asked|asking|request|requests|requested|requesting|want|wants|would like|prefers}
        {bring|brings|brought|call|calls|called|calling|phoned|here|present|at bedside|accompanies}
        {give|gives|gave|given|giving|administer|administers|administered|administering|injects}
        {apply|applies|applied|applying|manage|manages|managing|help|helps|assists|supervises}
        {fills|filling|sets up|setting up|picked up|bought|handles|reminds|dispenses|puts|putting}
        {crushes|crushing|mixes|mixing|alternates|alternating|injecting|dosing|treating|helping}
        {draws|drew|drawing} up; {measures|prepares|organizes|keeps track of|oversees|monitors}
        {agree|agrees|agreed|consented|declined|declines|refused|educated|counseled|instructed}
        {advised|informed|taught|aware|understands|updated|makes sure|ensures|drives|drove|tried}
    """,
    Role.ENDS_EXPERIENCER: f"""
        patient; pt; {{herself|himself}}; personal {_HISTORY} {{|of}}; {{presents|presented}}
        {{complains|complained}} of; today; we; i; him; the child
        her {{to|in|a|some|the|with|for|on}}; {{she|he}} {{takes|gets}} {{his|her}}
    """,
}

_TIME = {
    Role.HISTORICAL_NEXT: f"""
        {{|past|past medical|past surgical|prior|previous|personal|remote}} {_HISTORY} {{|of}}
        {{family|fam|familial|maternal|paternal}} {_HISTORY} {{|of}}
        h/o; pmh; pmhx; psh; status post; s/p; previous; previously; prior; former; formerly; remote
        used to
    """,
    Role.HISTORICAL_PREVIOUS: """
        {years|year|months} ago; in the past; as a child; in childhood; last year; in remission
    """,
    Role.ENDS_HISTORICAL: """
        {presents|presented|presenting}; {complains|complained|complaining} of; c/o; now; now with
        today; currently; current; new; recent; recently; admitted; comes; coming; came; here
        who; reports; {was|is} found; this morning; yesterday; {he|she|patient} {is|was}
    """,
    Role.HYPOTHETICAL_NEXT: """
        if; unless; in case of; in the event of; should {he|she|you|they|the patient|there}
        consider; {allergic|allergy|allergies|intolerant} to
    """,
    # These are about conditions: the drug of "monitor for bleeding on warfarin" is in use.
    Role.RISK_NEXT: """
        {return|call|come back|watch|watching|monitor|monitoring|monitored|look out} {|also} for
        {go to|return to|present to|seek} {|the} {er|ed|emergency room|urgent care|care} for
        {return|call|seek medical attention|seek care} {|also} {with|for} any; precautions {|for}
        {screen|screened|screening|surveillance} {|colonoscopy|mammogram|test|exam|ct|labs} for
        {evaluate|evaluation|eval|assess|look|looking|check|test|tested|testing|observe} for
        r/o; rule out; to exclude; ddx; differential {includes|diagnosis includes|is|of}
        {risk|risks|chance|possibility|danger|fear|afraid} {of|for}; risk factors for
        {risks|complications} {include|including|such as}; prevent; preventing; avoid; prevention of
        {prophylaxis|ppx|vaccinated|vaccine|vaccination|immunized|protect} {for|against}
        {may|can|could|might} {cause|lead to|develop|get}; {exposure|exposed} to
        {side|adverse} effects {include|including|such as|like}; {potential|possible} side effects
        {warned|warning|cautioned} {about|of|for|regarding|that}; warning signs
        {educated|counseled|counselled|taught|reviewed|discussed} {|on|about} {signs|symptoms} of
        {about|of} {getting|developing}
    """,
    Role.RISK_PREVIOUS: """
        prophylaxis; ppx; prevention; screening; screen; precautions; risk; exposure; warning
        vaccine; vaccines; vaccination; vaccinations; immunization; shot; booster; allergy
        {test|testing|titer|titers|serology|panel|pcr} {sent|ordered|pending}
    """,
    Role.ENDS_HYPOTHETICAL: f"""
        {_BECAUSE}; who; which; continue; start; and use; {{for|of|with}} {_POSSESSIVE}; known
    """,
}

_HEADINGS = {
    Role.FAMILY_HEADING: f"""
        {{family|fam}} {{|medical|psychiatric}} {_HISTORY}; fh; fhx; famhx; family
    """,
    Role.HISTORY_HEADING: f"""
        {{past|prior|previous|}} {{medical|surgical|psychiatric}} {_HISTORY}; past {_HISTORY}
        pmh; pmhx; psh; {{past|prior|previous|discontinued}} medications
    """,
    Role.HYPOTHETICAL_HEADING: """
        {|drug|medication} {allergies|allergy|intolerances}; return precautions; ddx; all
        differential {|diagnosis|diagnoses}; immunizations; vaccines; contraindications
    """,
    Role.NEGATIVE_HEADING: "denies; {|pertinent} negatives; negative for; patient denies",
    Role.REVIEW_HEADING: "review of systems; ros; {|physical} {exam|examination}",
    Role.PLAIN_HEADING: f"""
        chief complaint; cc; hpi; {_HISTORY} of {{|the}} present illness; social {_HISTORY}; sh
        vitals; vital signs; results; labs; laboratory data; imaging; findings; rx; dx; problems
        {{|current|home|discharge}} {{medications|meds}}; {{|pertinent}} positives; positive for
        assessment; assessment and plan; a/p; impression; plan; {{|discharge}} diagnosis; diagnoses
        hospital course; subjective; objective; problem list; instructions; procedure
    """,
    Role.EMPTY_SECTION: """
        none; nkda; nka; no known; unknown; unremarkable; noncontributory; non contributory
    """,
}

PHRASES: dict[Role, str] = _GRAMMAR | _NEGATION | _DRUGS | _PEOPLE | _TIME | _HEADINGS
