"""The bundled model's speed through each interface, beside its peers, on one thread.

python benchmarks/speed.py DATA [bundled] [pipelines] [transformer] [--released FOLDER]
"""

import json
import os
import subprocess
import sys
import time
from functools import partial
from itertools import islice
from pathlib import Path

import spacy
import torch
import typer
from checks import NOT_NER
from common import best_times, corpus
from peers import new_spancat
from spacy.tokens import Span
from spacy.util import minibatch

import spacy_fnet
from spacy_fnet import pretrained
from spacy_fnet.annotations import GOLD_KEY
from spacy_fnet.io.shards import read_docs
from spacy_fnet.io.texts import read_texts

FIRST_USE = """
import os, time, spacy, torch
def megabytes():
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
nlp = spacy.blank("en")
doc = nlp("Senator Amy Klobuchar spoke in Duluth.")
doc.ents = [("PERSON", 1, 3)]
size, start = megabytes(), time.perf_counter()
nlp.add_pipe("fine_types")(doc)
print(f"First use: {time.perf_counter() - start:.2f} s, {megabytes() - size:.0f} MB")
"""
PIPE = """
import json, sys, time, spacy_fnet, torch
torch.set_num_threads(1)
nlp, texts = spacy_fnet.load(), json.load(sys.stdin)
nlp("Senator Amy Klobuchar spoke in Duluth.")
start = time.perf_counter()
list(nlp.pipe(texts))
print(time.perf_counter() - start)
"""


def with_mentions(path):
    docs = list(read_docs(path, spacy.blank("en").vocab))
    for doc in docs:
        doc.spans["mentions"] = [Span(doc, span.start, span.end) for span in doc.spans[GOLD_KEY]]
    return docs


def through(pipe, docs):
    return lambda: list(pipe.pipe(docs, batch_size=256))


def against_spancat(docs):
    ours = spacy.blank("en").add_pipe("fine_types", config={"spans_key": "mentions"})
    jobs = {"fine_types": through(ours, docs)}
    labels = sorted({span.label_ for doc in docs for span in doc.spans[GOLD_KEY]})
    settings = {"spans_key": "mentions", "model": {"@architectures": "spacy_fnet.FastTyper.v1"}}
    fast = spacy.blank("en").add_pipe("fine_types", config=settings)
    fast.initialize(list, labels=labels, start_from=None)
    jobs["fast.cfg"] = through(fast, docs)
    for vectors in (None, "en_core_web_lg"):
        nlp = new_spancat(labels, vectors)
        nlp.initialize()
        copies = [spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes()) for doc in docs]
        jobs[f"spancat_singlelabel, vectors={vectors}"] = through(nlp.pipeline[0][1], copies)
    times = best_times(jobs, repeats=2)
    mentions = sum(len(doc.spans["mentions"]) for doc in docs)
    for name, seconds in times.items():
        ratio = seconds / times["fine_types"]
        print(f"{name}: {mentions / seconds:,.0f} mentions a second ({ratio:.1f}x)")


def added_time(name, texts):
    """The component is timed in its place in the pipeline, where the CPU's caches are cold."""
    nlp = spacy.load("en_core_web_sm")
    pipe = spacy.blank("en").add_pipe("fine_types")
    pipe(nlp(texts[0]))
    shares = {}
    for way, size, count in (("nlp.pipe", 256, len(texts)), ("nlp(text)", 1, len(texts) // 4)):
        theirs = ours = 0.0
        for batch in minibatch(texts[:count], size):
            start = time.perf_counter()
            docs = list(nlp.pipe(batch)) if size > 1 else [nlp(*batch)]
            middle = time.perf_counter()
            list(pipe.pipe(docs, batch_size=size)) if size > 1 else pipe(*docs)
            theirs, ours = theirs + middle - start, ours + time.perf_counter() - middle
        shares[way] = f"{way} {ours / theirs:.1%}"
    print(f"Added to en_core_web_sm, {name}: {', '.join(shares.values())}")


def against_ner(name, texts):
    ours, ner = spacy_fnet.load(), spacy.load("en_core_web_sm", enable=["ner"])
    words = sum(len(ours.make_doc(text)) for text in texts)
    ways = {
        "nlp.pipe": lambda nlp: list(nlp.pipe(texts)),
        "nlp(text)": lambda nlp: [*map(nlp, texts)],
    }
    for way, job in ways.items():
        times = best_times({"ours": partial(job, ours), "ner": partial(job, ner)}, 1)
        rates = (
            f"{words / times['ours']:,.0f} words a second, ner alone {words / times['ner']:,.0f}"
        )
        print(f"spacy_fnet.load(), {name}, {way}: {rates} ({times['ner'] / times['ours']:.1f}x)")


def against_pipelines(texts):
    """Each with only what its `ner` needs. The transformer reads a tenth of the text."""
    for name in ("bundled", "en_core_web_sm", "en_core_web_lg", "en_core_web_trf"):
        nlp = spacy_fnet.load() if name == "bundled" else spacy.load(name, exclude=NOT_NER)
        if nlp.has_pipe("tok2vec"):
            nlp.disable_pipe("tok2vec")
        own = texts[:: 10 if nlp.has_pipe("transformer") else 1]
        list(nlp.pipe(own[:3]))
        start = time.perf_counter()
        words = sum(map(len, nlp.pipe(own)))
        print(f"{name}: {words / (time.perf_counter() - start):,.0f} words a second", flush=True)


def against_release(texts, folder):
    """`folder` has another release, from `pip install --no-deps --target`. Each text is new."""
    seconds = {"": [], str(folder.resolve()): []}
    for path in [*seconds] * 2:
        options = {"input": json.dumps(texts), "env": os.environ | {"PYTHONPATH": path}}
        output = subprocess.check_output([sys.executable, "-Pc", PIPE], text=True, **options)
        seconds[path].append(float(output))
    ours, released = map(min, seconds.values())
    print(f"nlp.pipe against the release in {folder}: {released / ours:.2f}x")


def transformer(docs, name):
    """The peer is the bare encoder on each mention's sentence, in batches sorted by length."""
    nlp = spacy.blank("en")
    model = {"@architectures": "spacy_fnet.TransformerTyper.v1", "name": name}
    pipe = nlp.add_pipe("fine_types", config={"spans_key": "mentions", "model": model})
    pipe.initialize(list, nlp=nlp, labels=["/a", "/b"])
    inner = next(node for node in pipe.model.walk() if node.name == "transformer")
    texts = [doc.text for doc in sorted(docs, key=len) for _ in doc.spans["mentions"]]

    @torch.inference_mode()
    def per_mention():
        inner.transformer.eval()
        for start in range(0, len(texts), 16):
            inner.transformer(
                **inner.tokenizer(texts[start : start + 16], padding=True, return_tensors="pt")
            )

    times = best_times({"ours": through(pipe, docs), "per mention": per_mention}, repeats=1)
    ours, peer = (len(texts) / seconds for seconds in times.values())
    print(f"{name}: {ours:.0f} mentions a second, per mention {peer:.0f} ({ours / peer:.2f}x)")


def main(
    data: Path,
    parts: list[str],
    encoder: str = "FacebookAI/roberta-base",
    released: Path | None = None,
) -> None:
    torch.set_num_threads(1)
    docs = with_mentions(corpus(data, "fewnerd/test"))
    stories = list(islice(read_texts([data / "raw" / "finance.jsonl.gz"]), 9000, 11_000))
    sentences = [doc.text for doc in docs]
    if "bundled" in parts:
        weights = pretrained.find(pretrained.DEFAULT) / pretrained.WEIGHTS
        print(f"Weights: {weights.stat().st_size / 1e6:.1f} MB", flush=True)
        subprocess.run([sys.executable, "-c", FIRST_USE], check=True)
        against_spancat(docs)
        for name, texts in (("sentences", sentences[:1200]), ("news stories", stories[:200])):
            added_time(name, texts)
            against_ner(name, texts)
    if "pipelines" in parts:
        against_pipelines(stories[:400])
    for texts in (sentences, stories) if released else ():
        against_release(texts, released)
    if "transformer" in parts:
        transformer(docs[:256], encoder)


if __name__ == "__main__":
    typer.run(main)
