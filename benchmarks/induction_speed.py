"""Time EM on a million triples, and all of `induce` against parsing alone.

python benchmarks/induction_speed.py DATA [--words N] [--workers N] [--skip-em]
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import csr_array

from spacy_fnet.induction.models import em
from spacy_fnet.induction.parsing.shards import read_documents
from spacy_fnet.induction.settings import BASELINE, STRUCTURES

TRIPLES, NOUNS, NAMES, TYPES, VERBS = 1_000_000, 15_000, 30_000, 150, 100
# The shares of arguments that are unknown names, common nouns and known names.
SHARES = (0.15, 0.75, 0.10)
# As in `induce`, each process parses whole shards in small batches and sends no Doc back.
PARSE_ALONE = """
import json, multiprocessing, spacy, sys
from spacy_fnet.induction.parsing.shards import group_texts, parse_group
nlp = spacy.load("en_core_web_sm")
def parse(texts):
    for _ in parse_group(nlp, texts):
        pass
if __name__ == "__main__":
    texts = [json.loads(line)["text"] for line in open(sys.argv[1])]
    with multiprocessing.Pool(int(sys.argv[2])) as pool:
        pool.map(parse, group_texts(texts), chunksize=1)
        pool.close()
        pool.join()
"""


def time_em():
    random = np.random.default_rng(0)

    def zipf(values, size):
        weights = 1 / np.arange(1, values + 1)
        return random.choice(values, size, p=weights / weights.sum())

    def arguments():
        options = em.UNKNOWN, 1 + zipf(NOUNS, TRIPLES), 1 + NOUNS + zipf(NAMES, TRIPLES)
        return np.choose(random.choice(3, TRIPLES, p=SHARES), options)

    drawn = np.stack([arguments(), zipf(VERBS, TRIPLES), arguments()], axis=1)
    triples, counts = np.unique(drawn, axis=0, return_counts=True)
    names = np.repeat(np.arange(NAMES), 3)
    rows = np.concatenate([np.zeros(50, int), 1 + np.arange(NOUNS), 1 + NOUNS + names])
    columns = np.concatenate([np.arange(50), np.arange(NOUNS), zipf(TYPES, len(names))])
    emissions = csr_array((np.ones(len(rows)), (rows, columns)))
    sizes = {"s": NOUNS, "v": VERBS, "o": NOUNS, "S": 2, "O": 2}
    for name in [name for name in STRUCTURES if name != BASELINE]:
        start, cpu = time.perf_counter(), time.process_time()
        lattice = em.build_lattice(triples, emissions)
        em.fit(lattice, counts, STRUCTURES[name], sizes, rounds=30, tolerance=-np.inf)
        print(f"{name}: {time.perf_counter() - start:.1f} s ({time.process_time() - cpu:.1f} CPU)")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{len(triples):,} distinct triples, {len(lattice.emission):,} readings, {peak:.2f} GB")


def timed(*arguments):
    start, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return np.array([time.perf_counter() - start, sum(os.times()[2:4]) - before])


def time_induce(data, words, processes):
    with TemporaryDirectory() as scratch:
        texts, count = Path(scratch, "texts.jsonl"), 0
        with texts.open("w") as file:
            for text in read_documents([data / "raw" / "finance.jsonl.gz"]):
                print(json.dumps({"text": text}), file=file)
                if (count := count + len(text.split())) >= words:
                    break
        Path(scratch, "alone.py").write_text(PARSE_ALONE)
        alone = timed(Path(scratch, "alone.py"), texts, processes)
        induce = "-m", "spacy_fnet", "induce", texts, Path(scratch, "out"), "--workers", processes
        runs = {"parsing alone": alone, "induce": timed(*induce), "induce again": timed(*induce)}
    print(f"{count:,} words, {processes} processes")
    for name, seconds in runs.items():
        wall, cpu = seconds / alone
        print(f"{name}: {seconds[0]:.1f} s, {wall:.2f}x ({seconds[1]:.1f} CPU, {cpu:.2f}x)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--words", type=int, default=250_000)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--skip-em", action="store_true")
    options = parser.parse_args()
    if not options.skip_em:
        time_em()
    time_induce(options.data, options.words, options.workers)
