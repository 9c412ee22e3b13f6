"""Text for the student's last steps: famous people in sentences that do not show their calling.

In the main corpus, whoever meets a politician is nearly always another, and the student would
believe that over its memory of even the best-known name.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from .labelling import Sample
from .memory import PERSON
from .student_corpus import slot_sample, varied_docs
from .taxonomy import DATA, PATH, TREE, read_rows
from .templates import FORMS, Filler

FRAMES = DATA / "finishing.txt"
FILLED_FRAMES = 70_000
NEWS_COPIES = 14
SETTINGS = {
    "training.max_steps": 360,
    "training.eval_frequency": 360,
    "training.optimizer.learn_rate.initial_rate": 0.0004,
    "training.optimizer.learn_rate.warmup_steps": 20,
}
CALLINGS = (
    *("businessperson", "businessperson", "politician", "athlete", "actor", "musician"),
    *("writer", "scientist", "journalist", "director", "coach", "royal", "cleric", "artist"),
)
FAMOUS_FROM = 5
# The text before and after a name that has no title and no description.
_PLAIN_BEFORE = re.compile(r"(^|\. | (and|with|by|to|that|of|for|against|meets|met) )$")
_PLAIN_AFTER = re.compile(r"\.|'s| (?!as |is |was |\()")


class FameFiller(Filler):
    """Also fills `{famous}`, with a person whose calling the memory is sure of."""

    def name(self, slot: str) -> tuple[str, str]:
        if slot != "famous":
            return super().name(slot)
        for _ in range(20):
            name = self.pools.real(PATH[self.chance.choice(CALLINGS)], 1.0, FORMS["full"])
            path, prominence = self.memory.best(name)
            if prominence >= FAMOUS_FROM and path.startswith(PERSON):
                return name, path
        return name, PERSON


def finishing_docs(
    nlp: Language, filler: FameFiller, news: list[Sample], scale: float
) -> Iterator[Doc]:
    frames = [row[0] for row in read_rows(FRAMES)]
    chosen = filler.chance.choices(frames, k=int(scale * FILLED_FRAMES))
    samples = [slot_sample(filler.fill(frame, "finishing")) for frame in chosen]
    for sample in news:
        rows = [row for row in range(len(sample.types)) if _is_plain_person(sample, row)]
        for row in filler.chance.choices(rows, k=NEWS_COPIES) if rows else ():
            famous = slot_sample(filler.fill("{famous}", "finishing"))
            parts, types = list(sample.parts), sample.types.copy()
            parts[2 * row + 1], types[row] = famous.parts[1], famous.types[0]
            samples.append(replace(sample, parts=parts, types=types))
    return varied_docs(nlp, samples, 1.0, filler.chance)


def _is_plain_person(sample: Sample, row: int) -> bool:
    before, _, after = sample.parts[2 * row : 2 * row + 3]
    is_person = TREE.labels[sample.types[row].argmax()].startswith(PERSON)
    return is_person and bool(_PLAIN_BEFORE.search(before) and _PLAIN_AFTER.match(after))
