"""The gold mentions of a batch of examples, placed on the docs that the model reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from spacy.attrs import ORTH
from spacy.training import Example

from ..annotations import GOLD_KEY, gold_mentions, is_partial, teacher_labels
from ..errors import UserError
from ..layers.losses import Targets
from ..models.windows import MentionBatch
from ..taxonomy.paths import deepest
from ..taxonomy.tree import TypeTree

NO_GOLD = (
    f'No example has gold types in doc.spans["{GOLD_KEY}"]. Make the corpus with `spacy-fnet '
    "convert`, and read it without gold_preproc or max_length, which drop span groups."
)


@dataclass
class Gold:
    examples: Sequence[Example]
    mentions: MentionBatch
    types: list[dict[tuple[int, int], list[str]]]  # for each example, by the reference's offsets

    @classmethod
    def read(cls, examples: Sequence[Example]) -> "Gold":
        types = [gold_mentions(example.reference) for example in examples]
        offsets = [_align(example, own) for example, own in zip(examples, types, strict=True)]
        return cls(
            examples, MentionBatch([example.predicted for example in examples], offsets), types
        )

    @property
    def labels(self) -> list[list[str]]:
        return [labels for own in self.types for labels in own.values()]

    def targets(self, tree: TypeTree, device: torch.device, *, multi_path: bool) -> Targets:
        """With `multi_path`, several gold branches are all true, and not noise."""
        paths = [labels if len(labels) == 1 else deepest(labels) for labels in self.labels]
        try:
            ends = tree.mask(paths)
        except KeyError as error:
            raise UserError(
                f"The training data has the type {error}, which the component lacks. Call "
                f"add_label({error}), or let it find all the types: set corpus = ${{paths.train}} "
                "under [initialize.components.fine_types]."
            ) from None
        teacher = np.zeros(ends.shape, dtype=np.float32)
        temperature = np.ones(len(ends), dtype=np.float32)
        partial: list[bool] = []
        for example, own in zip(self.examples, self.types, strict=True):
            if taught := teacher_labels(example.reference):
                for row, offsets in enumerate(own, start=len(partial)):
                    temperature[row], soft = taught.get(offsets, (1.0, {}))
                    for path in soft.keys() & tree.index.keys():
                        teacher[row, tree.index[path]] = soft[path]
            partial += [is_partial(example.reference)] * len(own)
        teacher /= np.maximum(teacher.sum(axis=1, keepdims=True), 1e-9)
        gold = tree.sum_descendants(ends.astype(np.float32)) > 0
        noisy = (ends.sum(axis=1) > 1) & (not multi_path)
        arrays = (gold, ends, noisy, np.array(partial), teacher, temperature)
        return Targets(tree, *(torch.as_tensor(array, device=device) for array in arrays))


def _align(example: Example, offsets: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """A mention that splits one of the predicted tokens takes all of it, so none is lost."""
    predicted, reference, offsets = example.predicted, example.reference, list(offsets)
    if not offsets or predicted.to_array(ORTH).tobytes() == reference.to_array(ORTH).tobytes():
        return offsets
    same_text = predicted[:].end_char == reference[:].end_char and predicted.text == reference.text
    aligned = []
    for start, end in offsets:
        if same_text:
            span = reference[start:end]
            found = predicted.char_span(span.start_char, span.end_char, alignment_mode="expand")
            tokens = [found.start, found.end - 1] if found else []
        else:
            tokens = example.alignment.y2x[start:end].tolist()
        tokens = tokens or [min(start, len(predicted) - 1)]
        aligned.append((min(tokens), max(tokens) + 1))
    return aligned
