"""The recipe's stages. Each is kept in the work folder, and reused if current."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import srsly

import spacy_fnet
from spacy_fnet.io.outputs import atomic_output
from spacy_fnet.io.pool import rare_garbage_collection
from spacy_fnet.io.shards import write_docs

from . import finishing, texts
from .cache import build_once, code_digest, digest, file_digest, map_in_parts
from .evidence import Memory
from .labelling import Sample, label_passages, label_trust
from .layouts import FrameFiller
from .marked import fewnerd_passages
from .memory import build_memory, load_table
from .passages import Passage
from .student import CONFIG, blank_pipeline, export_model, own_dev_samples, train_student
from .student_corpus import made_up_docs, real_docs
from .taxonomy import DATA
from .teacher import label, load_teacher, train_teacher

CODE = Path(__file__).parent
MEMORY_CODE = ("memory", "name_sources", "passages", "taxonomy")
CORPUS_CODE = (
    *("evidence", "labelling", "layouts", "name_pools", "student_corpus", "templates", "texts"),
    "variation",
)
PACKAGE = Path(spacy_fnet.__file__).parent
TRAINING_CODE = (
    *(f"layers/{name}.py" for name in ("convolution", "embedding", "pooling", "tagger")),
    *("layers/losses/softmax.py", "models/token_*.py"),
)
LABELLED_PASSAGES = 3000
MANIFEST = ".model.json"


@dataclass
class Stages:
    data: Path
    work: Path
    recogniser: str = "en_core_web_trf"
    encoder: str = "FacebookAI/roberta-base"
    scale: float = 1.0  # the share of the text to use
    # Changes to configs/student.cfg.
    overrides: dict[str, Any] = field(default_factory=dict)

    def memory(self, *, more_names: bool) -> Path:
        """The teacher goes without names/more/, so adding names there never trains it again."""
        names = sorted((DATA / "names").glob("**/*.txt" if more_names else "*.txt"))
        sources = [self.data.glob(f"{folder}/*.gz") for folder in ("names", "wikipedia", "raw")]
        key = digest(
            code_digest(*(CODE / f"{module}.py" for module in MEMORY_CODE)),
            file_digest(*names, DATA / "nouns.tsv", *(f for own in sources for f in sorted(own))),
            texts.TREE.labels,
        )
        folder = self.work / "memory" / key
        build_once(folder, partial(build_memory, self.data, names))
        return folder

    @cached_property
    def news(self) -> list[Passage]:
        return texts.recognised_news(self.data, self.work, self.recogniser, self.scale)

    @cached_property
    def teacher(self) -> Path:
        memory = self.memory(more_names=False)
        passages, weights = texts.teacher_corpus(self.data, memory, self.news, self.scale)
        labels = hashlib.sha256(b"".join(own.round(3).tobytes() for own in weights)).hexdigest()
        key = digest(self.encoder, code_digest(CODE / "teacher.py"), passages, labels)
        path = self.work / "teacher" / f"{key}.safetensors"
        build_once(path, partial(train_teacher, self.encoder, passages, weights))
        return path

    def teacher_labels(self, passages: list[Passage]) -> list[list]:
        items = [(own.text, [(name.start, name.end) for name in own.mentions]) for own in passages]

        def run(part: list) -> list[list]:
            return label(load_teacher(self.encoder, self.teacher), part)

        return map_in_parts(self.work / "labels", self.teacher.stem, run, items)

    @cached_property
    def student_text(self) -> list[list[Passage]]:
        recognised = texts.recognised_text(self.data, self.work, self.recogniser, self.scale)
        return texts.student_text(self.data, self.news + recognised, self.scale)

    def samples(self, passages: list[Passage]) -> list[Sample]:
        folder = self.memory(more_names=True)
        subjects: Any = srsly.read_json(folder / "subjects.json")
        taught = self.teacher_labels(passages)
        memory, trust = Memory(load_table(folder)), label_trust(self.data)
        return list(label_passages(passages, taught, memory, subjects, trust))

    def corpus(self) -> list[Path]:
        """A part for each source, and for the made-up text. Several runs share the parts."""
        memory = self.memory(more_names=True)
        made = [
            *sorted((DATA / "templates").glob("**/*.txt")),
            DATA / "frames.txt",
            DATA / "words.txt",
        ]
        code = code_digest(*(CODE / f"{module}.py" for module in CORPUS_CODE))
        key = digest(code, file_digest(*made), memory.name, self.scale)
        sources: list[list[Passage]] = [[], *self.student_text]

        def write(seed: int, draft: Path) -> None:
            nlp, table = blank_pipeline(), Memory(load_table(memory))
            filler = FrameFiller(table, memory, knows_from=1, seed=seed + 1)
            with rare_garbage_collection():
                if sources[seed]:
                    docs = real_docs(nlp, self.samples(sources[seed]), filler.pools)
                else:
                    docs = made_up_docs(nlp, filler, self.scale)
                write_docs(docs, draft)

        parts = [
            self.work / "corpus" / f"{digest(key, own, own and self.teacher.name)}.spacy"
            for own in sources
        ]
        for wait in (False, True):
            for seed, part in enumerate(parts):
                if sources[seed] and not (wait or part.exists()):
                    # Before the part is locked, so that other runs can share the labelling.
                    self.teacher_labels(sources[seed])
                build_once(part, partial(write, seed), wait=wait)
        return parts

    @cached_property
    def dev_samples(self) -> list[Sample]:
        """Few-NERD's dev set, with its types narrowed to ours, and our own."""
        return self.samples(list(fewnerd_passages(self.data, "dev"))) + own_dev_samples()

    def student(self) -> Path:
        parts, memory = self.corpus(), self.memory(more_names=True)
        code = code_digest(*(f for own in TRAINING_CODE for f in sorted(PACKAGE.glob(own))))
        key = digest([part.name for part in parts], file_digest(CONFIG), self.overrides, code)
        folder = self.work / "student" / key
        train = partial(
            train_student, parts, self.dev_samples, memory / "table.npz", self.overrides
        )
        build_once(folder, train)
        return folder / "model-last"

    @cached_property
    def news_samples(self) -> list[Sample]:
        return self.samples(self.news)

    def finishing_part(self) -> Path:
        memory = self.memory(more_names=True)
        code = code_digest(*(CODE / f"{module}.py" for module in (*CORPUS_CODE, "finishing")))
        sources = self.news, self.teacher.name, memory.name
        key = digest(code, file_digest(finishing.FRAMES), sources, self.scale)

        def write(draft: Path) -> None:
            filler = finishing.FameFiller(Memory(load_table(memory)), memory, knows_from=1, seed=0)
            docs = finishing.finishing_docs(blank_pipeline(), filler, self.news_samples, self.scale)
            with rare_garbage_collection():
                write_docs(docs, draft)

        build_once(part := self.work / "corpus" / f"{key}.spacy", write)
        return part

    def finished_student(self) -> Path:
        """A few more steps at a low rate, on the whole corpus and the finishing text."""
        parts, dev = [*self.corpus(), self.finishing_part()], self.dev_samples
        start = {"initialize.components.fine_types.start_from": str(self.student())}
        settings = finishing.SETTINGS | self.overrides | start
        folder = self.work / "student" / digest(parts[-1].name, settings)
        table = self.memory(more_names=True) / "table.npz"
        build_once(folder, partial(train_student, parts, dev, table, settings))
        return folder / "model-last"

    def model(self) -> Path:
        """The calibrated student, as a folder that the setting `pretrained` can name."""
        student, folder = self.finished_student(), self.work / "model"
        # The NER's labels are counted on news, where users meet them.
        labelled = self.news_samples[:LABELLED_PASSAGES]
        with atomic_output(folder, MANIFEST) as draft:
            export_model(student, labelled, list(fewnerd_passages(self.data, "dev")), draft)
        return folder
