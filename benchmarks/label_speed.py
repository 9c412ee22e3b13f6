"""`spacy-fnet label` with a million names against tokenising alone: label_speed.py DATA.

The names are those of Few-NERD-66, and new combinations of their words. Times are CPU seconds.
The baseline is tuned as `label` is: it skips lexical attributes, remembers as many words, and runs
with the same rare garbage collection.
"""

import json
import random
import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from spacy_fnet.corpus.conversion import blank_pipeline
from spacy_fnet.corpus.formats.base import CorpusFile, CorpusOptions
from spacy_fnet.corpus.formats.columns import read_columns
from spacy_fnet.corpus.labels import LabelResolver
from spacy_fnet.corpus.output import write_corpus
from spacy_fnet.distant.gazetteer import Gazetteer
from spacy_fnet.distant.labeller import Labeller
from spacy_fnet.distant.tokenising import Memo
from spacy_fnet.io.pool import rare_garbage_collection
from spacy_fnet.io.texts import read_texts

NAMES = 1_000_000


def write_gazetteer(data: Path, path: Path) -> None:
    names = {
        " ".join(record.content[start:end]): labels[0]
        for split in ("train", "extra")
        for record in read_columns(
            CorpusFile(data / "fewnerd" / f"{split}.txt.gz", CorpusOptions())
        )
        for start, end, labels, *_ in record.mentions
    }
    words = sorted({word for name in names for word in name.split() if word.istitle()})
    types = sorted(set(names.values()))
    generator = random.Random(0)
    while len(names) < NAMES:
        name = " ".join(generator.choices(words, k=generator.choice([2, 2, 2, 3, 4])))
        names.setdefault(name, generator.choice(types))
    with path.open("w", encoding="utf-8") as file:
        file.write("name\ttypes\n")
        file.writelines(f"{name}\t{types}\n" for name, types in names.items() if '"' not in name)


def main(data: Path, scratch: Path) -> None:
    write_gazetteer(data, scratch / "names.tsv")
    start = process_time()
    gazetteer = Gazetteer(scratch / "names.tsv", LabelResolver())
    print(f"Loaded {gazetteer.name_count:,} names in {process_time() - start:.1f} s")
    print("| Text | Words | Mentions | Tokenising, words/s | label, words/s | Ratio |")
    for corpus in ("football", "finance", "law"):
        texts = list(read_texts([data / "raw" / f"{corpus}.jsonl.gz"]))
        words = sum(len(text.split()) for text in texts)
        tokenizer = blank_pipeline("en").tokenizer
        tokenizer.max_cache_size = Memo.MAX_SIZE
        start = process_time()
        for text in texts:
            tokenizer(text)
        tokenising = process_time() - start

        # Unlike the tokeniser, this also reads the text from disk and writes the corpus.
        file = scratch / "texts.jsonl"
        file.write_text("\n".join(json.dumps({"text": text}) for text in texts))
        labeller = Labeller(gazetteer, blank_pipeline("en"))
        start = process_time()
        (written,) = write_corpus(
            labeller(read_texts([file])), scratch / "out.spacy", None, [file]
        ).values()
        labelling = process_time() - start
        print(
            f"| {corpus} | {words:,} | {written.mentions:,} | {words / tokenising:,.0f} "
            f"| {words / labelling:,.0f} | {tokenising / labelling:.2f} |"
        )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, rare_garbage_collection():
        main(Path(sys.argv[1]), Path(folder))
