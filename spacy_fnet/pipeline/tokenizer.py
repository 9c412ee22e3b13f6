"""The tokenizer of `spacy_fnet.load()`: spaCy's own, with further cuts round markup."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex, registry

# An entity is whole tokens, and spaCy leaves "Merkel</b", "Vance|Lisbon" and "U.S.-led" as one.
INFIXES = (
    r"""[<>|*\[\]()";]""",
    r"(?<=[^\W\d]),|,(?=[^\W\d])",
    r"(?<=[\w.][.)])[-–](?=[^\W\d])|(?<=\d)-(?=[a-z]{3})",
)


@registry.tokenizers("spacy_fnet.MarkupTokenizer.v1")
def create_tokenizer() -> Callable[[Language], Tokenizer]:
    return _build


def _build(nlp: Language) -> Tokenizer:
    defaults = nlp.Defaults
    return Tokenizer(
        nlp.vocab,
        rules=defaults.tokenizer_exceptions,
        prefix_search=compile_prefix_regex([*(defaults.prefixes or ()), r"\|"]).search,
        suffix_search=compile_suffix_regex([*(defaults.suffixes or ()), r"\|"]).search,
        infix_finditer=compile_infix_regex([*(defaults.infixes or ()), *INFIXES]).finditer,
        token_match=defaults.token_match,
        url_match=defaults.url_match,
    )
