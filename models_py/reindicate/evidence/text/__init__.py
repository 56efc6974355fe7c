"""Documents, lexicons, and the annotator that finds a lexicon's concepts in documents."""

from reindicate.evidence.text.annotator import Annotator
from reindicate.evidence.text.documents import read_documents, standing_records
from reindicate.evidence.text.lexicon import GROUPS, Lexicon
from reindicate.evidence.text.lexicon_files import load_lexicon

__all__ = ["GROUPS", "Annotator", "Lexicon", "load_lexicon", "read_documents", "standing_records"]
