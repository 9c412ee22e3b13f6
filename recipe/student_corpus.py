"""The student's corpus: every source, as written and varied, as docs with soft labels."""

import random
from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_fnet.training.distilling import soften, store_soft_labels

from .evidence import SUPPORT
from .labelling import Sample
from .layouts import FrameFiller, made_up_passages
from .name_pools import NamePools
from .passages import Passage
from .taxonomy import DATA, PATH, TREE
from .templates import read_templates
from .variation import swap_names, vary_layout

TEMPERATURE = 2.0
# For each source: its copies as written, and with other names.
COPIES = {
    "fewnerd_train": (3, 4),
    "current_events": (2, 4),
    "press_releases": (1, 1),
    "football": (1, 2),
    "tweets_wnut": (3, 3),
    "tweets_broad": (2, 1),
    "fewnerd_extra": (1, 1),
}
OTHER_COPIES = (1, 0.6)
TEMPLATE_COPIES = 32
# The templates in more/ are fewer, and have more choices of words.
MORE_COPIES = 260
MADE_UP_PASSAGES = 110_000
# Passages are joined into docs, since spaCy spends more on a short doc than on its words.
PASSAGES_PER_DOC = 6
# A slot's type is not certain, and what doubt there is falls on related types.
_SMOOTHED = np.eye(len(TREE)) + 0.03 * SUPPORT
_SMOOTHED[:, TREE.index[PATH["GPE"]]] = 0
_SMOOTHED = (_SMOOTHED / _SMOOTHED.sum(axis=1, keepdims=True)).astype(np.float32)


def real_docs(nlp: Language, samples: list[Sample], pools: NamePools) -> Iterator[Doc]:
    chance, varied = pools.chance, []
    for sample in samples:
        written, swapped = COPIES.get(sample.source, OTHER_COPIES)
        varied += [sample] * written
        for _ in range(int(swapped + chance.random()) if len(sample.types) else 0):
            varied.append(swap_names(sample, pools))
    return varied_docs(nlp, varied, TEMPERATURE, chance)


def made_up_docs(nlp: Language, filler: FrameFiller, scale: float) -> Iterator[Doc]:
    passages = list(filler.passages(max(1, int(scale * TEMPLATE_COPIES))))
    more = read_templates(DATA / "templates" / "more") * max(1, int(scale * MORE_COPIES))
    passages += [filler.fill(template, kind) for kind, template in more]
    passages += made_up_passages(filler, int(scale * MADE_UP_PASSAGES))
    return varied_docs(nlp, list(map(slot_sample, passages)), 1.0, filler.chance)


def slot_sample(passage: Passage) -> Sample:
    types = _SMOOTHED[[TREE.index[mention.types[0]] for mention in passage.mentions]]
    return Sample.of(passage, types, types, [])


def varied_docs(
    nlp: Language, samples: list[Sample], temperature: float, chance: random.Random
) -> Iterator[Doc]:
    chance.shuffle(samples)
    for group in minibatch((vary_layout(own, chance) for own in samples), PASSAGES_PER_DOC):
        yield as_doc(nlp, group, temperature)


def as_doc(nlp: Language, samples: Iterable[Sample], temperature: float) -> Doc:
    parts = [""]
    types: list[np.ndarray] = []
    for sample in samples:
        parts[-1] += "\n\n" * bool(types) + sample.parts[0]
        parts += sample.parts[1:]
        types.append(sample.types)
    doc, edges = nlp.make_doc("".join(parts)), list(accumulate(map(len, parts)))
    spans = (
        doc.char_span(start, end, alignment_mode="expand")
        for start, end in zip(edges[::2], edges[1::2], strict=False)
    )
    soft = soften(np.concatenate(types), TREE.labels, temperature)
    labelled = {(s.start, s.end): (s, own) for s, own in zip(spans, soft, strict=True) if s}
    store_soft_labels(doc, labelled.values(), temperature, partial=False)
    return doc
