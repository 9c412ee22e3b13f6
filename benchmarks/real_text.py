"""The bundled model on text as it really comes, and behind a real NER.

python benchmarks/real_text.py DATA [--split dev]
"""

from itertools import islice
from operator import eq
from pathlib import Path
from statistics import mean

import spacy
import typer
from common import corpus
from spacy.tokens import Doc, Span

from spacy_fnet.annotations import GOLD_KEY
from spacy_fnet.io.shards import read_docs
from spacy_fnet.io.texts import read_texts
from spacy_fnet.taxonomy.decoding import most_specific
from spacy_fnet.taxonomy.repeated_names import name_of

COMPANY_ENDINGS = {"Inc", "Corp", "Co", "Ltd", "Plc", "Inc.", "Corp.", "Co."}


def typer_with(**settings):
    return spacy.blank("en").add_pipe("fine_types", config={"scheme": "fewnerd", **settings})


def answers(pipe, spans):
    """The most specific type of each span, given as a list for each doc."""
    spans = [own for own in spans if own]
    typed = pipe.type_spans([own[0].doc for own in spans], spans)
    return {
        span: types and most_specific(types)
        for own, own_types in zip(spans, typed, strict=True)
        for span, types in zip(own, own_types, strict=True)
    }


def letter_case(pipe, docs):
    for name, change in (("as written", str), ("lower case", str.lower), ("capitals", str.upper)):
        spans, gold = [], []
        for doc in docs:
            changed = Doc(doc.vocab, words=[change(token.text) for token in doc])
            spans.append([changed[span.start : span.end] for span in doc.spans[GOLD_KEY]])
            gold += [span.label_ for span in doc.spans[GOLD_KEY]]
        right = map(eq, answers(pipe, spans).values(), gold)
        print(f"Gold spans, {name}: strict {100 * mean(right):.1f}")


def behind_ner(pipe, ner, docs):
    """The NER's own spans, where they are a gold mention but for "the" and "'s"."""
    spans, gold = [], []
    for reference, doc in zip(docs, ner.pipe(doc.text for doc in docs), strict=True):
        types = {name_of(span): span.label_ for span in reference.spans[GOLD_KEY]}
        spans.append([ent for ent in pipe.spans_to_type(doc) if name_of(ent) in types])
        gold += [types[name_of(ent)] for ent in spans[-1]]
    bare = [[Span(ent.doc, ent.start, ent.end) for ent in own] for own in spans]
    for name, own in (("with its labels", spans), ("without", bare)):
        right = map(eq, answers(pipe, own).values(), gold)
        print(f"The NER's {len(gold):,} spans, {name}: strict {100 * mean(right):.1f}")


def short_forms(pipe, docs):
    """A lone "Acme" in a story that names "Acme Corp" is taken to be a company."""
    spans = [pipe.spans_to_type(doc) for doc in docs]
    short = []
    for own in spans:
        names = [name_of(span) for span in own]
        companies = {name[:1] for name in names if len(name) == 2 and name[1] in COMPANY_ENDINGS}
        short += [span for span, name in zip(own, names, strict=True) if name in companies]
    for use_document in (False, True):
        typed = answers(typer_with(use_document=use_document), spans)
        share = mean(typed[span] == "/organization/company" for span in short)
        print(f"{len(short)} short company names, use_document={use_document}: {share:.1%}")


def main(data: Path, split: str = "test") -> None:
    ner = spacy.load("en_core_web_sm", enable=["ner"])
    pipe = typer_with()
    docs = list(read_docs(corpus(data, f"fewnerd/{split}"), ner.vocab))
    letter_case(pipe, docs)
    behind_ner(pipe, ner, docs)
    first = 0 if split == "dev" else 8000
    stories = islice(read_texts([data / "raw" / "finance.jsonl.gz"]), first, first + 1000)
    short_forms(pipe, list(ner.pipe(stories)))


if __name__ == "__main__":
    typer.run(main)
