"""The stages up to the teacher's labels. Each is kept in the work folder, and reused if current."""

import hashlib
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from . import texts
from .cache import build_once, code_digest, digest, file_digest, map_in_parts
from .memory import build_memory
from .passages import Passage
from .taxonomy import DATA
from .teacher import label, load_teacher, train_teacher

CODE = Path(__file__).parent
MEMORY_CODE = ("memory", "name_sources", "passages", "taxonomy")


@dataclass
class Stages:
    data: Path
    work: Path
    recogniser: str = "en_core_web_trf"
    encoder: str = "FacebookAI/roberta-base"
    scale: float = 1.0  # the share of the text to use

    def memory(self, *, rare_names: bool) -> Path:
        """The teacher goes without the rare names, so adding to them never trains it again."""
        names = sorted((DATA / "names").glob("*.txt"))
        names = [file for file in names if rare_names or not file.name.startswith("rare_")]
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
        memory = self.memory(rare_names=False)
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
