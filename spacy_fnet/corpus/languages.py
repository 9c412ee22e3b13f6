"""What corpus building needs to know about a language."""

import spacy
from spacy.language import Language

from ..errors import UserError

# Written with no spaces between words.
UNSPACED = frozenset({"zh", "ja"})


def blank_pipeline(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        message = f"No tokeniser for --lang {lang}. Give a code such as en, de or xx. {error}"
        raise UserError(message) from error
