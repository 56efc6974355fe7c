"""Groups of words that mean much the same, so that a rare one shares the weight of the rest."""

CUES = {
    "benefit": (
        "treat treats treated treating treatment therapy improve relieve relief alleviate "
        "ameliorate attenuate benefit control controls cure cured cures decrease diminish "
        "effective efficacy heal healed heals inhibit lessen lower lowers lowered manage prevent "
        "prophylaxis protect reduce reducing reduction remission respond reverse suppress "
        "successful useful"
    ),
    "harm": (
        "induce inducing cause caused causes causing provoke trigger precipitate worsen aggravate "
        "exacerbate elicit evoke evoked evokes develop complication secondary attributed "
        "attributable due led leads"
    ),
    "side effect": (
        "adverse toxic toxicity overdose poisoning intoxication tolerated untoward unwanted "
        "undesirable emergent iatrogenic"
    ),
    "event": (
        "side occur occurs occurred incidence frequent experienced grade event events episode "
        "episodes transient"
    ),
    "stopping": "discontinued stopped stopping withdrawal withdrew cessation rechallenge",
    "negation": "no not neither nor never without failed fails unable cannot",
    "contraindication": "contraindicated avoid avoided",
}
