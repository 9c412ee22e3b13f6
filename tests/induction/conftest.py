from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc

from spacy_fnet.cli.induce import induce
from spacy_fnet.induction.parsing.grammar import Grammar
from spacy_fnet.induction.parsing.parse import Parse

SAMPLE = Path(__file__).parents[2] / "assets" / "induction_sample.jsonl"


@pytest.fixture(scope="session")
def grammar():
    return Grammar.load("en")


@pytest.fixture(scope="session")
def parse():
    """A Parse from sentences of `word[=lemma]/POS/dep/head[/B-LABEL]`, heads counted from 0."""
    vocab = spacy.blank("en").vocab

    def build(*sentences, recogniser=True):
        rows = []
        for sentence in sentences:
            offset = len(rows)
            for token in sentence.split():
                text, pos, dep, head, *tag = token.split("/")
                word, _, lemma = text.partition("=")
                rows.append((word, lemma or word, pos, dep, offset + int(head), [*tag, "O"][0]))
        words, lemmas, pos, deps, heads, ents = map(list, zip(*rows, strict=True))
        ents = ents if recogniser else None
        doc = Doc(vocab, words, lemmas=lemmas, pos=pos, deps=deps, heads=heads, ents=ents)
        return Parse.from_doc(doc)

    return build


@pytest.fixture(scope="session")
def sample():
    return SAMPLE


@pytest.fixture(scope="session")
def induced(en_core_web_sm, tmp_path_factory):
    """The output of `induce` on the sample. Its parses lie beside it."""
    folder = tmp_path_factory.mktemp("induced") / "types"
    induce(SAMPLE, folder, sentences=True, workers=1)
    return folder


@pytest.fixture(scope="session")
def parses(induced):
    return induced.with_name("types-parses")
