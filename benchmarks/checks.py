"""The bundled model on news, topics, bare names, tweets, everyday text and lists.

python benchmarks/checks.py DATA [--pretrained FOLDER] [--peer en_core_web_sm]
"""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import spacy
import srsly
import typer
from spacy.tokens import Doc, Span

import spacy_fnet
from spacy_fnet.taxonomy.metrics import calibration_error, precision_recall
from spacy_fnet.taxonomy.paths import lineage

EVERYDAY = Path(__file__).parent / "data" / "everyday_test.txt"
KINDS = {
    **dict.fromkeys(("/person", "PERSON"), "/person"),
    **dict.fromkeys(("/organization", "ORG"), "/organization"),
    **dict.fromkeys(("/location", "/building", "GPE", "LOC", "FAC"), "/location"),
}
NOT_NER = ["tagger", "parser", "attribute_ruler", "lemmatizer"]
LAYOUTS = {
    "prose": lambda names: "The guests were " + ", ".join(names) + ".",
    "one to a line": "\n".join,
    "bullets": lambda names: "\n".join(f"- {name}" for name in names),
    "a table": lambda names: "Name\tAge\n" + "\n".join(f"{name}\t41" for name in names),
    "Markdown": lambda names: "\n".join(f"| {name} | yes |" for name in names),
    "signatures": lambda names: "\n\n".join(f"Best regards,\n{name}\nSales" for name in names),
}


def read_check(data, name, vocab):
    """Each doc, with its gold spans and the types that count as right for each."""
    for record in srsly.read_gzip_jsonl(data / "checks" / f"{name}.jsonl.gz"):
        doc = Doc(vocab, words=record["tokens"])
        yield doc, [(doc[own["start"] : own["end"]], own["labels"]) for own in record["mentions"]]


def read_everyday(path, nlp):
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("# "):
            parts = re.split(r"\[([^\]]+)\]\((/[^)]+)\)", line.replace("\\n", "\n"))
            labels = [re.split(", ?", own) for own in parts[2::3]]
            del parts[2::3]
            doc, edges = nlp.make_doc("".join(parts)), np.cumsum(list(map(len, parts))).tolist()
            pairs = zip(edges[::2], edges[1::2], strict=False)
            spans = [doc.char_span(start, end, alignment_mode="expand") for start, end in pairs]
            yield doc, list(zip(spans, labels, strict=True))


def typed(pipe, items, ner=None):
    """For each gold span: its deepest type, that type's score, and its right types."""
    docs, spans = [doc for doc, _ in items], [[span for span, _ in gold] for _, gold in items]
    if ner is not None:
        copies = ner.pipe(Doc(ner.vocab, words=[token.text for token in doc]) for doc in docs)
        spans = [
            [Span(own.doc, own.start, own.end, copy[own.end - 1].ent_type_) for own in group]
            for copy, group in zip(copies, spans, strict=True)
        ]
    answers = (types for own in pipe.type_spans(docs, spans) for types in own)
    labels = (own for _, gold in items for _, own in gold)
    return [(*list(own.items())[-1], right) for own, right in zip(answers, labels, strict=True)]


def report_types(name, rows):
    right = np.array([not set(lineage(path)).isdisjoint(gold) for path, _, gold in rows])
    vague = np.mean(
        [any(path in lineage(own)[:-1] for own in gold) for path, _, gold in rows] & ~right
    )
    error = calibration_error(np.array([score for _, score, _ in rows]), right)
    print(f"{name}: {right.mean():.1%} right, {vague:.1%} too vague, calibration error {error:.3f}")


def bare(span):
    start = span.start + (span[0].lower_ == "the" and len(span) > 1)
    return start, span.end - (span[-1].lower_ in ("'s", "’s") and span.end - start > 1)


def report_finding(name, nlp, items):
    """F1 over people, organizations and places."""
    counts = Counter()
    copies = nlp.pipe(Doc(nlp.vocab, words=[token.text for token in doc]) for doc, _ in items)
    for copy, (_, gold) in zip(copies, items, strict=True):
        found = {(*bare(ent), KINDS[ent.label_]) for ent in copy.ents if ent.label_ in KINDS}
        kinds = ((span, KINDS.get(lineage(labels[0])[0])) for span, labels in gold)
        wanted = {(*bare(span), kind) for span, kind in kinds if kind}
        counts.update(shared=len(found & wanted), found=len(found), wanted=len(wanted))
    scores = precision_recall(counts["shared"], counts["found"], counts["wanted"])
    print(f"{name}: F1 {scores['f']:.1%} (precision {scores['p']:.1%}, recall {scores['r']:.1%})")


def main(data: Path, pretrained: str = "en", peer: str = "", ner: str = "en_core_web_sm") -> None:
    nlp = spacy.load(peer, exclude=NOT_NER) if peer else spacy_fnet.load(pretrained=pretrained)
    names = ("type_topics", "type_names", "type_tweets", "find_news", "find_tweets")
    sets = {name: list(read_check(data, name, nlp.vocab)) for name in names}
    sets["everyday"] = list(read_everyday(EVERYDAY, nlp))
    for name in ("find_news", "find_tweets", "everyday"):
        report_finding(name, nlp, sets[name])
    if peer:
        return

    pipe = nlp.get_pipe("fine_types")
    for name in (*names[:3], "everyday"):
        report_types(name, typed(pipe, sets[name]))
    if ner:
        labelled = typed(pipe, sets["type_topics"], spacy.load(ner, enable=["ner"]))
        report_types(f"type_topics with the labels of {ner}", labelled)
    tops = [KINDS.get(lineage(path)[0]) in gold for path, _, gold in typed(pipe, sets["find_news"])]
    print(f"Top-level type of find_news's gold spans: {np.mean(tops):.1%}")

    spans = (span for _, gold in sets["find_news"] for span, own in gold if own == ["/person"])
    people = list(dict.fromkeys(span.text for span in spans if len(span) == 2))[:200]
    for name, lay_out in LAYOUTS.items():
        found = {ent.text for ent in nlp(lay_out(people)).ents if ent.label_ == "/person"}
        print(f"Of {len(people)} people in {name}: {len(found.intersection(people))} found")


if __name__ == "__main__":
    typer.run(main)
