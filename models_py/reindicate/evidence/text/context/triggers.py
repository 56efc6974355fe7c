"""The phrases that give a mention its context.

Case and punctuation are ignored, so "r/o" also matches "R.O.". Braces list alternatives. A phrase
inside a longer trigger does not count: that is how pseudo-triggers disarm real ones.
"""

from enum import IntFlag, auto


class Role(IntFlag):
    PSEUDO = auto()
    NEGATES_NEXT = auto()
    NEGATES_PREVIOUS = auto()
    NEGATES_ADJACENT = auto()
    NEGATIVE_ANSWER = auto()
    ENDS_NEGATION = auto()
    STARTS_CLAUSE = auto()
    RELATIVE = auto()
    OTHER_PERSON = auto()
    RELATIVE_PREVIOUS = auto()
    ENDS_EXPERIENCER = auto()
    HISTORICAL_NEXT = auto()
    HISTORICAL_PREVIOUS = auto()
    ENDS_HISTORICAL = auto()
    HYPOTHETICAL_NEXT = auto()
    HYPOTHETICAL_PREVIOUS = auto()
    ENDS_HYPOTHETICAL = auto()
    CONTRAST = auto()
    ABBREVIATION = auto()
    CONTINUES = auto()
    FAMILY_HEADING = auto()
    HISTORY_HEADING = auto()
    HYPOTHETICAL_HEADING = auto()
    NEGATIVE_HEADING = auto()
    PLAIN_HEADING = auto()


_RELATIVE = (
    "{mother|father|mom|mum|dad|parent|parents|sister|sisters|brother|brothers|sibling|siblings"
    "|son|sons|daughter|daughters|aunt|aunts|uncle|uncles|cousin|cousins|niece|nephew|grandmother"
    "|grandfather|grandma|grandpa|grandparent|grandparents|grandmothers|grandfathers|grandson"
    "|granddaughter|relatives|family member|family members}"
)
_OTHER_PERSON = "{wife|husband|spouse|partner|friend|roommate|coworker|girlfriend|boyfriend|donor}"
_PERSON = f"{_RELATIVE[:-1]}|{_OTHER_PERSON[1:]}"
_BE = "{is|are|was|were|has been|have been|had been}"
_FOUND = (
    "{seen|found|noted|present|identified|detected|demonstrated|visualized|observed|appreciated"
    "|evident|reported|elicited|palpable|palpated|heard|apparent|confirmed}"
)
_HISTORY = "{history|hx}"

PHRASES: dict[Role, str] = {
    Role.PSEUDO: f"""
        no {{|significant|interval|significant interval|appreciable}} {{change|changes}}
        no {{increase|decrease|improvement|relief|response|doubt|better|worse}}
        without {{|any|significant}} {{change|improvement|relief|difficulty}}
        not {{only|just|necessarily|certain|sure|clear|controlled|well controlled|improved}}
        not {{improving|relieved|changed|responding|responded|helping|helped|resolved}}
        {{not|cannot|can't|could not}} {{|be|been}} {{|entirely|completely}} {{ruled out|excluded}}
        {{not|cannot|can't}} {{rule out|exclude}}
        whether or not; if not; gram negative; {{triple|false|receptor|rh|coagulase}} negative
        {_HISTORY} {{and physical|and examination|taking}}; {{social|natural}} {_HISTORY}
        {_HISTORY} of {{|the}} {{present|presenting}} {{illness|complaint}}
        {{day|days|hour|hours|week|weeks}} {_HISTORY} of; prior to; as if
        {{per|by|with|according to|accompanied by}} {{|his|her|the|their}} {_PERSON}
        {_PERSON} {{reports|reported|states|stated|says|said|notes|noted|noticed|brought|called}}
        {_PERSON} {{found|feels|thinks|describes|is here|is present|at bedside}}
    """,
    Role.NEGATES_NEXT: f"""
        no; not; without; w/o; never; neither; nor; cannot see; none of; lack of; lacks
        {{deny|denies|denied|denying}}; {{negative|neg|-ve|unremarkable}} for; negative; free of
        {_BE} negative for; {{absence|resolution}} of; absent; rather than; instead of
        {{doesn't|didn't|don't|hasn't|haven't|hadn't|isn't|wasn't|aren't|weren't}}
        {{rules|ruled}} {{|him|her|the patient}} out {{|for}}; {_BE} ruled out for
        {{fails|failed}} to {{reveal|show|demonstrate|identify}}
        {{declines|declined|refuses|refused}}
        {{not|never}} {{have|has|had|having|report|complain of|endorse|show|reveal|demonstrate}}
        {{not|never}} {{been having|experienced|noticed|exhibit|developed}}; not {_FOUND} any
        {{not|never}} {{|been}} {{|formally}} {{diagnosed|treated}} with
        {{doesn't|didn't|don't|hasn't|haven't}} {{have|had|report|complain of|endorse|show}}
        {{no|without|denies|denied}} {{|any}} {{complaints|complaint|reports}} of
        {{not|no findings|no evidence|nothing}} {{consistent with|suggestive of|to suggest}}
    """,
    Role.NEGATES_PREVIOUS: f"""
        ruled out; {_BE} {{ruled out|excluded|negative|absent|denied|unlikely|declined}}
        {_BE} not {_FOUND}; not {_FOUND}; {{has|have}} not been {_FOUND}; no longer {_FOUND}
        {{|has|have|had|is|has since|now}} {{|completely|fully}} resolved; unlikely
    """,
    Role.NEGATES_ADJACENT: "free; negative; neg; absent",
    Role.NEGATIVE_ANSWER: """
        no; none; negative; neg; absent; denies; denied; never; nil; not present; none seen
    """,
    Role.ENDS_NEGATION: """
        positive; present with; {complains|complained|complaining} of; c/o; admits; endorses
        reports; {presents|presented|presenting}; {secondary|due|attributed} to; because; since
        {cause|causes|source|etiology|reason|explanation} {of|for}; despite; which; who; still
        {and|he|she|patient} {has|had|does have|did have}; {treated|started|diagnosed}
        continue; continues; {takes|start}; only; just; so; until; after; while; when; now with
        for {his|her|their}; {remains|remained}; as {he|she}
    """,
    Role.STARTS_CLAUSE: """
        he; she; they; we; i; patient; pt; there is; there are; there was; there were; has; with
    """,
    Role.RELATIVE: f"""
        {_RELATIVE}; {{family|fam|familial|maternal|paternal}} {_HISTORY} {{|of}}; fh; fhx; famhx
        mgm; mgf; pgm; pgf
    """,
    Role.OTHER_PERSON: _OTHER_PERSON,
    Role.RELATIVE_PREVIOUS: f"""
        {{in|on}} {{|his|her|the|a|both|two|their|the patient's}} {{|maternal|paternal}} {_RELATIVE}
        {{in|runs in|run in}} {{the|his|her|their}} family
        on {{|his|her|the}} {{maternal|paternal|mother's|father's}} side
    """,
    Role.ENDS_EXPERIENCER: f"""
        patient; pt; {{herself|himself}}; personal {_HISTORY} {{|of}}; {{presents|presented}}
        {{complains|complained}} of; today; we; i
    """,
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
        {return|call|come back|watch|monitor|monitoring|look out|screen|screening} {|also} for; r/o
        {return|call|seek medical attention|seek care} {with|for} any
        {risk|risks} {of|for}; to {prevent|avoid}; prevention of; prophylaxis {for|against}
        rule out; {evaluate|evaluation|assess} for; consider; avoid; may cause
        {allergic|allergy|allergies|intolerant} to; side effects {include|including}
    """,
    Role.HYPOTHETICAL_PREVIOUS: "prophylaxis; prevention; screening; precautions; allergy; risk",
    Role.ENDS_HYPOTHETICAL: "because; since; given; who; which; continue; start; and use",
    Role.CONTRAST: """
        but; however; although; though; except; whereas; nevertheless; apart from; aside from
        other than; besides
    """,
    Role.ABBREVIATION: "dr; mr; mrs; vs; e.g; i.e; approx; st",
    Role.CONTINUES: """
        of; for; or; and; any; the; to; no; denies; including; following; as; following symptoms
    """,
    Role.FAMILY_HEADING: f"""
        {{family|fam}} {{|medical|psychiatric}} {_HISTORY}; fh; fhx; famhx; family
    """,
    Role.HISTORY_HEADING: f"""
        {{past|prior|previous|}} {{medical|surgical|psychiatric}} {_HISTORY}; past {_HISTORY}
        pmh; pmhx; psh; {{past|prior|previous|discontinued}} medications
    """,
    Role.HYPOTHETICAL_HEADING: """
        {|drug|medication} {allergies|allergy}; return precautions; differential {|diagnosis}
    """,
    Role.NEGATIVE_HEADING: "denies; {|pertinent} negatives; negative for; patient denies",
    Role.PLAIN_HEADING: f"""
        chief complaint; cc; hpi; {_HISTORY} of {{|the}} present illness; social {_HISTORY}; sh
        review of systems; ros; {{|physical}} {{exam|examination}}; vitals; vital signs; results
        labs; laboratory data; imaging; findings; {{|current|home|discharge}} {{medications|meds}}
        assessment; assessment and plan; a/p; impression; plan; {{|discharge}} diagnosis; diagnoses
        hospital course; subjective; objective; problem list; instructions; procedure
    """,
}
