"""Time and memory at ten times the size, and with default threads on a busy machine.

python benchmarks/growth.py DATA [types] [members] [memory] [threads] [commands]

Whatever depends on the state of a process runs in a new one. It needs Linux, and two cores.
"""

import gc
import json
import os
import random
import resource
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import typer
from common import ROOT, best_times, corpus, examples
from spacy.tokens import Span

import spacy_fnet
from spacy_fnet import pretrained
from spacy_fnet.corpus.hierarchy import read_hierarchy
from spacy_fnet.io.shards import read_docs, write_docs
from spacy_fnet.io.texts import read_texts

THREAD_SETTINGS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def stories(data, count):
    return list(islice(read_texts([data / "raw" / "finance.jsonl.gz"]), 6000, 6000 + count))


def peak():
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB"


def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def seconds(job):
    gc.collect()
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def apart(data, part, **variables):
    environment = {key: value for key, value in os.environ.items() if key not in THREAD_SETTINGS}
    command = [sys.executable, __file__, data, part]
    return subprocess.check_output(command, env=environment | variables, text=True).strip()


def many_types(data):
    """Each is described, and has six example names. No two share their words."""
    known = read_hierarchy(pretrained.find(pretrained.DEFAULT) / "types.txt")
    words = sorted(
        {word for text in stories(data, 3000) for word in text.split() if word.isalpha()}
    )
    chance = random.Random(0)
    for count in (100, 100, 1000, 10_000):
        lines = [
            f"/group{row % 40}/{chance.choice(words)}{row} | {own.description} for "
            f"{chance.choice(words)} | "
            + "; ".join(" ".join(chance.sample(words, 2)).title() for _ in range(6))
            for row, own in enumerate(chance.choices(known, k=count))
        ]
        with TemporaryDirectory() as folder:
            (file := Path(folder, "types.txt")).write_text("\n".join(lines), encoding="utf-8")
            nlp = spacy.blank("en")
            pipe = nlp.add_pipe("fine_types")
            pipe.load()
            took = seconds(partial(pipe.initialize, list, nlp=nlp, hierarchy=file))
        print(f"initialize on {count:,} types: {took:.2f} s, peak {peak()}")


def members(data):
    for scale in (1, 10):
        for name, job in member_jobs(data, scale).items():
            print(f"{scale}x {name}: {seconds(job):.3f} s")


def member_jobs(data, scale):
    nlp = spacy_fnet.load()
    pipe, text = nlp.get_pipe("fine_types"), "\n\n".join(stories(data, 40 * scale))
    doc, texts = nlp(text), stories(data, 300)
    ents, overlapping = doc.ents, nlp.make_doc("word " * (1000 * scale + 50))
    overlapping.spans["own"] = [Span(overlapping, i, i + 50, "/a") for i in range(1000 * scale)]
    names = {f"Name {row} Holdings": "/organization/company" for row in range(100_000 * scale)}
    jobs = {
        f"nlp(text), {len(doc):,} tokens": lambda: nlp(text),
        "is_a on each entity": lambda: [ent._.is_a("/person") for ent in ents],
        "canonical_name of each": lambda: [ent._.canonical_name for ent in ents],
        "fine_type of each token": lambda: [token._.fine_type for token in doc],
        "explain one entity": lambda: pipe.explain(ents[-1]),
        "render overlapping spans": lambda: spacy_fnet.render(overlapping, spans_key="own"),
        "nlp.pipe, 300 stories": lambda: list(nlp.pipe(texts)),
    }
    list(nlp.pipe(texts))
    jobs[f"add_names, {len(names):,}"] = lambda: pipe.add_names(names)
    jobs["nlp.pipe with those names"] = jobs["nlp.pipe, 300 stories"]
    jobs["add_label"] = lambda: pipe.add_label("/building/prison", "a jail", ["Folsom Prison"])
    return jobs


def repeated_names(data):
    text = "Amy Klobuchar met Klobuchar, Pfizer, Pfizer Inc and Smith in Duluth. " * 9000
    doc = spacy_fnet.load()(text)
    print(f"{len(text) / 1000:.0f} KB with {len(doc.ents):,} repeated names: peak {peak()}")


def memory_zones(data):
    nlp, texts, sizes, chance = spacy_fnet.load(), stories(data, 9000), [], random.Random(0)
    nlp("Ada Quill")
    while texts:
        with nlp.memory_zone():
            count = chance.choice((1, 3, 20, 100))
            for _ in nlp.pipe(texts[:count]):
                pass
        texts = texts[count:]
        sizes.append(resident())
    early = sizes[len(sizes) // 10]
    print(f"Growth over the last nine tenths of 9,000 stories: {sizes[-1] - early:.0f} MB")
    print(f"Since the first batch: {sizes[-1] - sizes[0]:.0f} MB")


def workloads(data):
    nlp, texts = spacy_fnet.load(), stories(data, 400)
    batch = examples(nlp, corpus(data, "fewnerd/dev"))[:640]
    learner = spacy.blank("en")
    learner.add_pipe("fine_types")
    marked = examples(learner, corpus(data, "fewnerd/dev"))[:320]
    optimizer = learner.initialize(lambda: marked)
    jobs = {
        "pipe": lambda: list(nlp.pipe(texts)),
        "call": lambda: [nlp(own.text) for own in batch],
        "long": lambda: nlp("\n\n".join(texts)),
        "train": lambda: [learner.update(marked[i::10], sgd=optimizer) for i in range(10)],
    }
    print(json.dumps(best_times(jobs, repeats=2)))


@contextmanager
def busy_core():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def threads(data):
    def compare(case):
        one = json.loads(apart(data, "workloads", **dict.fromkeys(THREAD_SETTINGS, "1")))
        default = json.loads(apart(data, "workloads"))
        ratios = ", ".join(f"{name} {one[name] / default[name]:.2f}x" for name in one)
        print(f"Speed of default threads against one, {case}: {ratios}")

    with busy_core():
        compare("with a core busy")
    compare("with both cores free")


def commands(data):
    docs = list(read_docs(corpus(data, "fewnerd/train"), spacy.blank("en").vocab))
    sample = (ROOT / "assets" / "sample_train.txt").read_text(encoding="utf-8")
    lines = (
        "spacy_fnet init correct",
        "spacy_fnet annotate texts.jsonl -o typed.jsonl --workers 1",
        "spacy_fnet review texts.jsonl review.json",
        "spacy_fnet convert marked.txt marked.spacy",
        f"spacy_fnet label texts.jsonl {ROOT}/assets/gazetteer.csv labelled.spacy",
        "spacy_fnet distill bundled texts.jsonl soft.spacy",
        "spacy_fnet evaluate bundled gold.spacy --html report.html",
        "spacy train correct.cfg -o model --paths.train fixes.spacy --paths.dev fixes.spacy",
    )
    for scale in (1, 10):
        with TemporaryDirectory() as folder:
            records = (json.dumps({"text": text}) + "\n" for text in stories(data, 500 * scale))
            Path(folder, "texts.jsonl").write_text("".join(records), encoding="utf-8")
            Path(folder, "marked.txt").write_text(sample * 20 * scale, encoding="utf-8")
            write_docs(docs[: 900 * scale], Path(folder, "gold.spacy"))
            write_docs(docs[: 20 * scale], Path(folder, "fixes.spacy"))
            for line in lines:
                start, command = time.perf_counter(), [sys.executable, "-m", *line.split()]
                subprocess.run(command, cwd=folder, check=True, capture_output=True)
                print(
                    f"{scale}x {line.split()[1]}: {time.perf_counter() - start:.1f} s", flush=True
                )


def main(data: Path, parts: list[str]) -> None:
    spacy.util.logger.setLevel("ERROR")
    separate = {"types": ["many_types"], "memory": ["repeated_names", "memory_zones"]}
    for part in parts:
        for name in separate.get(part, ()):
            print(apart(data, name), flush=True)
        if part not in separate:
            globals()[part](data)


if __name__ == "__main__":
    typer.run(main)
