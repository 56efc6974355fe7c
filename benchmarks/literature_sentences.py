"""Model-written and model-labelled sentences that the direction classifier also learns from.

Real abstracts seldom put things plainly, and in BC5CDR a short title is nearly always a harm. These
teach the plain verbs, their denials, and that merely naming both says nothing.
"""

from itertools import product

import polars as pl

DRUG, DISEASE = "<drug>", "<disease>"
# Each verb as it follows "did not", in the present, and in the past.
VERBS = {
    "treats": (
        "treat treats treated, improve improves improved, relieve relieves relieved, "
        "prevent prevents prevented, reduce reduces reduced, alleviate alleviates alleviated, "
        "cure cures cured, control controls controlled, ameliorate ameliorates ameliorated"
    ),
    "causes": (
        "cause causes caused, induce induces induced, trigger triggers triggered, "
        "provoke provokes provoked, worsen worsens worsened, aggravate aggravates aggravated, "
        "precipitate precipitates precipitated, increase increases increased"
    ),
}
ASSERTED = (
    "<drug> {1} <disease>",
    "<drug> {2} <disease>",
    "<drug> can {0} <disease>",
    "<drug> significantly {2} <disease> in most patients",
    "<disease> was {2} by <drug>",
    "Treatment with <drug> {2} <disease>",
    "<drug> therapy {2} <disease>",
)
DENIED = (
    "<drug> did not {0} <disease>",
    "<drug> does not {0} <disease>",
    "<drug> does not appear to {0} <disease>",
    "<drug> has not {2} <disease>",
    "<disease> was not {2} by <drug>",
)
OTHERS = {
    "treats": (
        "<drug> reduced the risk of <disease>",
        "<drug> lowered the incidence of <disease>",
        "<drug> is effective against <disease>",
        "<drug> protects against <disease>",
        "A trial of <drug> in <disease>",
        "A randomized trial of <drug> for <disease>",
        "<disease> responded to <drug>",
        "<disease> improved after <drug>",
        "<disease> resolved with <drug>",
    ),
    "causes": (
        "<drug> increased the risk of <disease>",
        "<drug> led to <disease>",
        "Treatment with <drug> led to <disease>",
        "Treatment with <drug> resulted in <disease>",
        "Patients treated with <drug> developed <disease>",
        "<disease> is an adverse effect of <drug>",
        "<disease> resolved after <drug> was stopped",
        "<disease> worsened after <drug>",
        "<disease> associated with <drug>",
        "<disease> associated with <drug> therapy",
        "<drug>-associated <disease>",
        "<drug>-related <disease>",
        "<disease> due to <drug>",
        "<disease> secondary to <drug>",
        "<disease> has been reported in patients receiving <drug>",
        "<drug> may result in <disease>",
        "<disease> was more frequent with <drug> than with placebo",
        "<drug> was discontinued because of <disease>",
        "<drug> is contraindicated in <disease>",
        "<drug> is contraindicated in patients with <disease>",
        "<drug> should be avoided in patients with <disease>",
    ),
    "neither": (
        "<drug> and <disease> were recorded",
        "<disease> and <drug> are discussed",
        "<drug>, <disease> and age",
        "We measured <drug> and <disease>",
        "<drug> levels in <disease>",
        "<drug> was studied in <disease>",
        "<drug> had no effect on <disease>",
        "<drug> was not associated with <disease>",
        "<drug> is not associated with an excess of <disease>",
        "<drug> was not effective in <disease>",
        "<drug> failed to improve <disease>",
    ),
}
OPENINGS = ("", "A study. ", "Notes from one hospital. The records were read. ")


def written_examples():
    """Documents with their `says`, numbered below zero, and their mentions."""
    sentences = [(text, says) for says, texts in OTHERS.items() for text in texts]
    for says, verbs in VERBS.items():
        for forms in map(str.split, verbs.split(", ")):
            sentences += [(frame.format(*forms), says) for frame in ASSERTED]
            sentences += [(frame.format(*forms), "neither") for frame in DENIED]
    documents = pl.DataFrame(
        [(f"{opening}{text}.", says) for opening, (text, says) in product(OPENINGS, sentences)],
        ["text", "says"],
        orient="row",
    ).with_columns(doc_id=-1 - pl.int_range(pl.len()))
    mentions = (
        documents.select(
            "doc_id",
            concept_id=pl.lit(mask),
            start=pl.col("text").str.find(mask).cast(pl.Int32),
            end=pl.col("text").str.find(mask).cast(pl.Int32) + len(mask),
            group=pl.lit(group),
        )
        for mask, group in ((DRUG, "chemical"), (DISEASE, "disorder"))
    )
    return documents, pl.concat(mentions)
