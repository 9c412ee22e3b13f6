"""Text for the student's last steps, on names in lower case, which real text marks unevenly."""

import re
from collections.abc import Iterator

from spacy.language import Language
from spacy.tokens import Doc

from .student_corpus import slot_sample, varied_docs
from .taxonomy import DATA, PATH, read_rows
from .templates import Filler

FRAMES = DATA / "finishing.txt"
PASSAGES = 100_000
SETTINGS = {
    "training.max_steps": 240,
    "training.eval_frequency": 240,
    "training.optimizer.learn_rate.initial_rate": 0.0004,
    "training.optimizer.learn_rate.warmup_steps": 20,
}
_PLAIN_NAME = re.compile(r"[A-Za-z][a-z]+( [a-z]+)?")


class LowerCaseFiller(Filler):
    def name(self, slot: str) -> tuple[str, str]:
        if slot not in ("disease", "drug", "chemical", "protein"):
            return super().name(slot)
        return self.pools.real(PATH[slot], 0.7, _PLAIN_NAME).lower(), PATH[slot]


def finishing_docs(nlp: Language, filler: LowerCaseFiller, scale: float) -> Iterator[Doc]:
    frames = filler.chance.choices([row[0] for row in read_rows(FRAMES)], k=int(scale * PASSAGES))
    samples = [slot_sample(filler.fill(frame, "finishing")) for frame in frames]
    return varied_docs(nlp, samples, 1.0, filler.chance)
