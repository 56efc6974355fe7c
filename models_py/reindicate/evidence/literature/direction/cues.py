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
        "exacerbate elicit evoke evoked evokes develop adverse side toxic toxicity complication "
        "overdose poisoning secondary attributed attributable due led leads"
    ),
    "negation": "no not neither nor never without failed fails unable cannot",
    "contraindication": "contraindicated avoid avoided",
}
