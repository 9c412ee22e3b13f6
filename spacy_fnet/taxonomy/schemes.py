"""Answering in other labels than the model's own types."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from hashlib import sha256

import numpy as np

from ..errors import UserError
from .arrays import Floats
from .paths import as_path, lineage
from .tree import TypeTree

# Each label, with the model's types that it covers.
SchemeLabels = Mapping[str, Sequence[str]]


class Scheme:
    """A type takes the label that lists it or else its nearest ancestor, and may have none."""

    def __init__(self, source: TypeTree, labels: SchemeLabels) -> None:
        paths = [as_path(label) for label in labels]
        # A type that is itself one of the labels keeps its name, unless it is listed elsewhere.
        label_of = {path: path for path in paths if path in source.index}
        for path, covered in zip(paths, labels.values(), strict=True):
            label_of.update(dict.fromkeys(map(as_path, covered), path))
        self._label_of = label_of
        targets = {
            column: label
            for column, path in enumerate(source.labels)
            if (label := self.label(path))
        }
        self.source, self.labels = source, labels
        self.tree = TypeTree(paths, stops=paths)
        self.key = sha256(repr(sorted(label_of.items())).encode()).hexdigest()[:16]
        # A label is given as the user wrote it: PERSON, and not /PERSON.
        self.spellings = dict(zip(paths, labels, strict=True))
        cells = [
            (column, self.tree.index[path])
            for column, label in targets.items()
            for path in lineage(label)
        ]
        if not cells:
            raise UserError("The scheme covers none of this model's types. See pipe.labels.")
        from scipy.sparse import csr_array  # Slow to import, and few pipelines have a scheme.

        shape = (len(source), len(self.tree))
        self._covers = csr_array((np.ones(len(cells)), tuple(np.array(cells).T)), shape=shape)

    def label(self, path: str) -> str | None:
        return next(filter(None, map(self._label_of.get, reversed(lineage(path)))), None)

    def probabilities(self, source_probabilities: Floats) -> Floats:
        """The probability of each label. Those of the top level may add up to less than 1."""
        return self.source.end_probabilities(source_probabilities) @ self._covers


def check_scheme(labels: object, tree: TypeTree) -> SchemeLabels:
    """A user's scheme, in which a label may give one type in place of a list."""
    if not isinstance(labels, Mapping) or not labels:
        raise UserError('A scheme maps labels to types, as in {"/town": ["/location/GPE/city"]}.')
    checked = {label: [own] if isinstance(own, str) else own for label, own in labels.items()}
    owners: dict[str, str] = {}
    for label, covered in checked.items():
        if not isinstance(covered, list | tuple) or not all(
            isinstance(own, str) for own in covered
        ):
            raise UserError(f"The scheme gives {label!r} the value {covered!r}. Give it types.")
        for path in map(as_path, covered):
            if path not in tree.index:
                near = get_close_matches(path, tree.labels, n=1, cutoff=0)[0]
                raise UserError(f"The scheme lists {path}, which the model lacks. Is it {near}?")
            if owners.setdefault(path, label) != label:
                raise UserError(
                    f"The scheme lists {path} under both {owners[path]!r} and {label!r}. Keep one."
                )
    return checked
