"""Training the student with `spacy train`, and storing it as a pretrained model."""

import re
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import srsly
from spacy.cli.train import train
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_fnet import pretrained
from spacy_fnet.annotations import GOLD_KEY
from spacy_fnet.io.shards import write_docs
from spacy_fnet.pipeline.held_out import score_held_out
from spacy_fnet.pipeline.loading import find_typer
from spacy_fnet.taxonomy.entries import TypeEntry
from spacy_fnet.taxonomy.score_decoder import ScoreDecoder
from spacy_fnet.training.calibrating import HeldOut, calibrate, learn_labels
from spacy_fnet.training.state import save_pretrained

from .labelling import Sample
from .passages import Passage
from .student_corpus import as_doc
from .taxonomy import DATA, PATH, SCHEMES, TABLE, TREE, read_rows, scheme_label

CONFIG = Path(__file__).parents[1] / "configs" / "student.cfg"
# The pipeline whose entity labels the model learns to read.
NER = "en_core_web_sm"
# Without the lists' own labels, such as "music.artist".
NOUNS = {
    PATH[name]: tuple(term for term in terms.split("; ") if re.fullmatch("[a-z -]+", term))
    for name, terms in read_rows(DATA / "nouns.tsv")
    if name in PATH
}
# Nouns that say too little about a name for the memory, but that users do name types with.
WIDE_NOUNS = {
    "artist": "musician actor writer director",
    "entertainer": "musician actor",
    "performer": "musician actor band",
    "celebrity": "musician actor athlete",
    "vehicle": "car airplane ship train",
    "publication": "newspaper magazine journal book",
    "written work": "play poem newspaper magazine journal",
    "body of water": "river lake sea",
    "venue": "sportsfacility theater",
    "financial institution": "bank insurer investor",
    "organism": "animal plant",
}
for _noun, _names in WIDE_NOUNS.items():
    for _name in _names.split():
        NOUNS[PATH[_name]] += (_noun,)
ENTRIES = {
    path: TypeEntry(
        path, row["description"], tuple(row["examples"].split("; ")), NOUNS.get(path, ())
    )
    for path, row in TABLE.items()
}


def blank_pipeline() -> Language:
    tokenizer = spacy.util.load_config(CONFIG)["nlp"]["tokenizer"]
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
    nlp.tokenizer.max_cache_size = 1_000_000  # type: ignore[union-attr]
    return nlp


def own_dev_samples() -> list[Sample]:
    """Of two types that are equally right, the first counts."""
    samples = []
    for (line,) in read_rows(DATA / "dev.txt"):
        parts = re.split(r"\[([^\]]+)\]\((/[^),]+)[^)]*\)", line.replace("\\n", "\n"))
        types = TREE.mask([[path] for path in parts[2::3]]).astype(np.float32)
        del parts[2::3]
        samples.append(Sample("dev", parts, types, types, []))
    return samples


def train_student(
    parts: list[Path], dev: list[Sample], memory: Path, overrides: dict[str, Any], folder: Path
) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "train").mkdir(parents=True)
    for part in parts:
        (shutil.copytree if part.is_dir() else shutil.copy)(part, folder / "train" / part.name)
    nlp = blank_pipeline()
    write_docs((as_doc(nlp, [sample], 1.0) for sample in dev), folder / "dev.spacy")
    settings = {
        "paths.train": str(folder / "train"),
        "paths.dev": str(folder / "dev.spacy"),
        "paths.memory": str(memory),
        "initialize.components.fine_types.corpus": None,
        "initialize.components.fine_types.labels": {"types": list(TABLE), "counts": _counts()},
    }
    train(CONFIG, folder, overrides=settings | overrides)


def _counts() -> list[dict[str, Any]]:
    """A path may stop at any type but /location/GPE. The soft labels need no frequencies."""
    stops = [path for path in TABLE if path != "/location/GPE"]
    return [{"types": [path], "mentions": 100, "partial": 0} for path in stops]


def export_model(
    student: Path, labelled: list[Sample], fewnerd: list[Passage], folder: Path
) -> None:
    """`labelled` is for counting the NER's labels.

    Few-NERD's labels are much less sure than our own, so its dev set calibrates its scheme alone.
    """
    state = find_typer(spacy.load(student)).state
    decoder = ScoreDecoder(state.tree, state.decoder.scale, state.decoder.independent)
    save_pretrained(replace(state, decoder=decoder, entries=ENTRIES), "en", folder)
    srsly.write_json(folder / pretrained.SCHEMES, {name: _scheme(name) for name in SCHEMES})
    # Calibrated after its weights are rounded, as users get them.
    nlp, ner = blank_pipeline(), spacy.load(NER, enable=["ner"])
    pipe: Any = nlp.add_pipe("fine_types", config={"pretrained": str(folder)})

    def held_out(docs: Iterable[Doc]) -> HeldOut:
        return score_held_out(nlp, [Example(nlp.make_doc(doc.text), doc) for doc in docs], ner)

    dev = [as_doc(nlp, [sample], 1.0) for sample in own_dev_samples()]
    news = [as_doc(nlp, [sample], 1.0) for sample in labelled]
    decoder = learn_labels(pipe.state.decoder, None, held_out(news + dev))
    decoder, _ = calibrate(decoder, pipe.settings.rules, None, held_out(dev))
    pipe.use_scheme("fewnerd")
    gold = held_out(_with_own_labels(nlp, passage) for passage in fewnerd)
    decoder, _ = calibrate(decoder, pipe.settings.rules, pipe.scheme, gold)
    save_pretrained(replace(pipe.state, decoder=decoder), "en", folder)
    lines = [
        f"{own.path} | {own.description} | {'; '.join(own.examples)}" for own in ENTRIES.values()
    ]
    heading = "# The bundled model's types. The descriptions and examples are model-written."
    (folder / "types.txt").write_text("\n".join([heading, *lines, ""]), encoding="utf-8")


def _with_own_labels(nlp: Language, passage: Passage) -> Doc:
    doc = nlp.make_doc(passage.text)
    spans = (doc.char_span(own.start, own.end, own.label) for own in passage.mentions)
    doc.spans[GOLD_KEY] = [span for span in spans if span]
    return doc


def _scheme(name: str) -> dict[str, list[str]]:
    labels: dict[str, list[str]] = {}
    for path, row in TABLE.items():
        if row.get(name) and (label := scheme_label(name, path)):
            labels.setdefault(label, []).append(path)
    return labels
