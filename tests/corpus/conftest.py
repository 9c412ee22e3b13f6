import json

import pytest

from spacy_fnet.corpus.conversion import Converter, blank_pipeline
from spacy_fnet.corpus.formats import FORMATS, choose_format
from spacy_fnet.corpus.formats.base import CorpusFile, CorpusOptions
from spacy_fnet.corpus.labels import LabelResolver
from spacy_fnet.corpus.output import format_doc


@pytest.fixture(scope="session")
def read_corpus():
    """Gives the name of a file's format, its docs, and the notes of the report."""
    nlp = blank_pipeline("en")

    def read(path, format=None, **options):
        file = CorpusFile(path, CorpusOptions(**options))
        name, converter = choose_format(file, format), Converter(LabelResolver())
        converter._nlp = nlp
        docs = list(converter([(path, FORMATS[name].read(file))], path))
        return name, docs, "\n".join(converter.notes())

    return read


@pytest.fixture
def shown(read_corpus, tmp_path):
    """Gives each doc with its mentions marked, and "..." after one that is partial."""

    def show(content, name="in", **options):
        if not isinstance(content, str):
            content = "\n".join(map(json.dumps, content))
        (tmp_path / name).write_bytes(content.encode())
        _, docs, show.notes = read_corpus(tmp_path / name, **options)
        return [format_doc(doc) + " ..." * doc.partial for doc in docs]

    return show
