"""Fitting a trained component's confidence, and its use of NER labels, to held-out data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..annotations import gold_mentions
from ..errors import UserError
from ..models.span_encoder import name_of
from ..pipeline.fine_types import FineTypes
from ..taxonomy.decoding import most_specific
from ..taxonomy.label_evidence import fit_evidence
from ..taxonomy.metrics import calibration_error
from ..taxonomy.paths import with_ancestors


def calibrate(pipe: FineTypes, examples: Sequence[Example]) -> None:
    interpreter, tree = pipe.interpreter, pipe.interpreter.tree
    runs = list(pipe.weigh_gold(examples))
    if not runs:
        raise UserError("The corpus has no mentions to calibrate on.")
    gold = tree.mask([_known(pipe, labels) for run in runs for labels in run[0].labels])
    scores = np.concatenate([run[1] for run in runs])
    probabilities = np.concatenate([run[2] for run in runs])
    pipe.interpreter = interpreter.calibrated(pipe.decoder, scores, probabilities, gold)


def learn_labels(pipe: FineTypes, examples: Sequence[Example], ner: Language) -> int:
    """Learn what `ner`'s labels say about the types. Returns the mentions that it found."""
    labels, types = [], []
    references = [example.reference for example in examples]
    for reference, doc in zip(references, ner.pipe(doc.text for doc in references), strict=True):
        found = {name_of(ent): ent.label_ for ent in doc.ents if ent.label_ not in pipe.skip_labels}
        for (start, end), paths in gold_mentions(reference).items():
            if label := found.get(name_of(reference[start:end])):
                labels.append(label)
                types.append(_known(pipe, paths))
    tree = pipe.interpreter.tree
    evidence = fit_evidence(tree, labels, tree.mask(types))
    pipe.interpreter = replace(pipe.interpreter, evidence=evidence)
    return len(labels)


def deepest_type_error(pipe: FineTypes, examples: Sequence[Example]) -> float:
    """The expected calibration error of each mention's most specific type."""
    results = [result for result in pipe.predict_gold(examples) if result.predicted]
    chosen = [(most_specific(result.predicted), result) for result in results]
    confidence = np.array([result.predicted[path] for path, result in chosen])
    return calibration_error(confidence, np.array([path in result.gold for path, result in chosen]))


def _known(pipe: FineTypes, labels: Sequence[str]) -> frozenset[str]:
    return with_ancestors(labels).intersection(pipe.interpreter.tree.index)
