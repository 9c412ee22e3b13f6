"""How right `spacy-fnet label` is, beside spaCy's PhraseMatcher: label_precision.py DATA [SPLIT].

The gazetteer is every name in fewnerd/train with all its types there. The text is that of SPLIT
(test by default), whose gold mentions are the truth.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.matcher import PhraseMatcher
from spacy.util import filter_spans

from spacy_fnet.annotations import GOLD_KEY
from spacy_fnet.cli.convert import convert
from spacy_fnet.cli.label import label
from spacy_fnet.io.shards import read_docs


def letters(text: str) -> str:
    return "".join(text.split())


def placed_types(docs: list, whole: str) -> dict[tuple[int, int], set[str]]:
    """Each mention's types by its place in `whole`, which is the text without white space."""
    mentions: dict[tuple[int, int], set[str]] = {}
    place = 0
    for doc in docs:
        place = whole.index(letters(doc.text), place)
        for span in doc.spans[GOLD_KEY]:
            start = place + len(letters(doc.text[: span.start_char]))
            mentions.setdefault((start, start + len(letters(span.text))), set()).add(span.label_)
        place += len(letters(doc.text))
    return mentions


def phrase_matched(nlp, texts: list[str], names: dict[str, set[str]]) -> list:
    matcher = PhraseMatcher(nlp.vocab)
    for name in names:
        matcher.add(name, [nlp(name)])
    docs = list(nlp.pipe(texts))
    for doc in docs:
        doc.spans[GOLD_KEY] = [
            doc.char_span(span.start_char, span.end_char, label=path)
            for span in filter_spans(matcher(doc, as_spans=True))
            for path in names[span.label_]
        ]
    return docs


def main(data: Path, split: str, scratch: Path) -> None:
    nlp = spacy.blank("en")
    corpora = {}
    for name in dict.fromkeys(["train", split]):
        convert(data / "fewnerd" / f"{name}.txt.gz", scratch / f"{name}.spacy")
        corpora[name] = list(read_docs(scratch / f"{name}.spacy", nlp.vocab))
    names: dict[str, set[str]] = {}
    for doc in corpora["train"]:
        for span in doc.spans[GOLD_KEY]:
            names.setdefault(span.text, set()).add(span.label_)
    texts = [doc.text for doc in corpora[split]]
    records = {
        "names.jsonl": [{"name": name, "types": sorted(types)} for name, types in names.items()],
        "texts.jsonl": [{"text": text} for text in texts],
    }
    for file, rows in records.items():
        (scratch / file).write_text("\n".join(map(json.dumps, rows)))
    label(scratch / "texts.jsonl", scratch / "names.jsonl", scratch / "labelled.spacy")

    whole = letters("".join(texts))
    gold = placed_types(corpora[split], whole)
    systems = {
        "PhraseMatcher": phrase_matched(nlp, texts, names),
        "spacy-fnet label": list(read_docs(scratch / "labelled.spacy", nlp.vocab)),
    }
    print("\n| System | Marked | Gold span | Gold span and type among its types | Recall |")
    for system, docs in systems.items():
        marked = placed_types(docs, whole)
        spans = marked.keys() & gold.keys()
        typed = sum(gold[place] <= marked[place] for place in spans)
        shares = len(spans) / len(marked), typed / len(marked), typed / len(gold)
        print(f"| {system} | {len(marked):,} |", " | ".join(f"{s:.1%}" for s in shares), "|")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "test", Path(folder))
