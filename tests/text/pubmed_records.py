"""PubMed XML for tests, written to NLM's DTD."""


def article(pmid, abstract="<AbstractText>On aspirin.</AbstractText>", version=1, title="A title."):
    return f"""
    <PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article>
      <Journal><JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate>
      </JournalIssue></Journal>
      <ArticleTitle>{title}</ArticleTitle>{f"<Abstract>{abstract}</Abstract>" if abstract else ""}
    </Article>
    <OtherAbstract Language="fre"><AbstractText>Autre.</AbstractText></OtherAbstract>
    <CommentsCorrectionsList><CommentsCorrections><PMID Version="1">999</PMID>
    </CommentsCorrections></CommentsCorrectionsList></MedlineCitation></PubmedArticle>"""


def deletion(pmid, version=1):
    return f'<DeleteCitation><PMID Version="{version}">{pmid}</PMID></DeleteCitation>'


def retracted(record):
    return record.replace("<CommentsCorrections>", '<CommentsCorrections RefType="RetractionIn">')


def article_set(*records):
    return f"<PubmedArticleSet>{''.join(records)}</PubmedArticleSet>"
