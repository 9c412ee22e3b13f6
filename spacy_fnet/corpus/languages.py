"""What corpus building needs to know about a language."""

import spacy
from spacy.language import Language

from ..errors import UserError

# Written with no spaces between words.
UNSPACED = frozenset({"zh", "ja"})


def blank_pipeline(lang: str) -> Language:
    """A pipeline that is good only for tokenising."""
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        message = f"No tokeniser for --lang {lang}. Give a code such as en, de or xx. {error}"
        raise UserError(message) from error
    # Working out the shape, prefix and so on of each new word takes as long as tokenising it.
    nlp.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]
    return nlp
