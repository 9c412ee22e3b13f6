"""Running a pipeline over a typed corpus, to score or calibrate it."""

import warnings
from collections.abc import Iterable

import numpy as np
from spacy.language import Language
from spacy.training import Example
from tqdm import tqdm

from ..errors import UserError
from ..taxonomy.repeated_names import name_of
from ..training.calibrating import HeldOut
from .component import NothingToType
from .loading import find_typer


def run_pipeline(nlp: Language, examples: Iterable[Example]) -> list[Example]:
    """A listener needs its upstream's output even for gold mentions, which need no finder."""
    examples = list(examples)
    with warnings.catch_warnings(action="ignore", category=NothingToType):
        docs = nlp.pipe(example.predicted for example in examples)
        shown = tqdm(docs, total=len(examples), unit=" docs", delay=2, disable=None, leave=False)
        for example, doc in zip(examples, shown, strict=True):
            example.predicted = doc
    return examples


def score_held_out(nlp: Language, examples: Iterable[Example], ner: Language | None) -> HeldOut:
    """The gold mentions' scores, with the labels of `ner` or else of the pipeline's own."""
    pipe = find_typer(nlp)
    scores, gold, labels, names = [], [], [], []
    for batch, spans, scored in pipe.score_gold(run_pipeline(nlp, examples)):
        docs = batch.mentions.docs
        for doc, own in zip(
            ner.pipe(doc.text for doc in docs) if ner else docs, spans, strict=True
        ):
            found = {name_of(ent): ent.label_ for ent in doc.ents}
            own_labels = [found.get(name_of(span), "") for span in own]
            labels += [label * (label not in pipe.settings.skip_labels) for label in own_labels]
        scores.append(scored.scores)
        gold += batch.labels
        names += pipe.predictor.names_by_doc(spans)
    if not gold:
        raise UserError("The corpus has no mentions to calibrate on.")
    return HeldOut(np.concatenate(scores), gold, labels, names)
