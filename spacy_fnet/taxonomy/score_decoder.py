"""From the head's scores to types with probabilities."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .arrays import Bools, Floats
from .calibration import confidence, fit_weights
from .decoding import DecodingRules
from .label_evidence import EvidenceTable, LabelEvidence
from .label_limits import limit_by_labels
from .repeated_names import Name, share_among_repeats
from .schemes import Scheme
from .tree import TypeCounts, TypeTree

Calibration = Sequence[Sequence[float]]


class ScoredMentions(NamedTuple):
    """A row for each mention."""

    scores: Floats  # the head's
    probabilities: Floats  # adjusted by the NER label and by other mentions of the same name
    has_label: Bools  # whether that label is one that says something


class Choices(NamedTuple):
    """The types chosen for each mention, in the tree that answers are given in."""

    tree: TypeTree
    chosen: Bools
    probabilities: Floats
    # The scores, where one means something by itself, and otherwise zeros.
    margins: Floats

    def of_rows(self, rows: Bools) -> "Choices":
        return Choices(self.tree, self.chosen[rows], self.probabilities[rows], self.margins[rows])


@dataclass(frozen=True)
class ScoreDecoder:
    """`scale` and `independent` are those of the loss that the weights were trained with.

    `label_calibration`, where there is one, is for mentions that have an NER label. A scheme that
    was calibrated by itself has both, under its key in `scheme_calibrations`.
    """

    tree: TypeTree
    scale: float
    independent: bool
    calibration: Calibration = ()
    evidence: LabelEvidence = field(default_factory=dict)
    label_calibration: Calibration = ()
    scheme_calibrations: dict[str, Sequence[Calibration]] = field(default_factory=dict)
    # See `share_among_repeats`. False in format 1, whose models keep their own answers.
    open_stops: bool = True
    # Whether a mention may fit no type: the top level then competes with a score of 0.
    is_open: bool = False

    def calibrations(self, scheme: Scheme | None) -> Sequence[Calibration]:
        """For mentions without an NER label, and with one."""
        own = self.calibration, self.label_calibration
        return self.scheme_calibrations.get(scheme.key, own) if scheme else own

    def calibrated(self, scheme: Scheme | None, pair: Sequence[Calibration]) -> "ScoreDecoder":
        if scheme is None:
            return replace(self, calibration=pair[0], label_calibration=pair[1])
        return replace(self, scheme_calibrations={**self.scheme_calibrations, scheme.key: pair})

    def adjust(
        self,
        scores: Floats,
        labels: Sequence[str],
        documents: Iterable[list[Name]],
        *,
        trust_labels: bool = False,
    ) -> ScoredMentions:
        logits, has_label = self.scale * scores, self._evidence_table.knows(labels)
        if np.count_nonzero(has_label):
            logits = logits + self._evidence_table.lookup(labels)
        probabilities = self.tree.probabilities(logits)
        if self.is_open:
            fit = np.logaddexp.reduce(scores[:, self.tree.levels[0]], axis=1, keepdims=True)
            probabilities *= np.exp(-np.logaddexp(0, -fit.astype(np.float64)))
        probabilities = share_among_repeats(
            self.tree, probabilities, documents, open_stops=self.open_stops
        )
        probabilities = limit_by_labels(self.tree, probabilities, labels, trust_labels=trust_labels)
        return ScoredMentions(scores, probabilities, has_label)

    def choose(
        self, rules: DecodingRules, scheme: Scheme | None, scored: ScoredMentions
    ) -> Choices:
        scores, probabilities, _ = scored
        if scheme is None:
            chosen = rules.choose(self.tree, scores, probabilities, independent=self.independent)
            if self.is_open:
                chosen &= probabilities[:, self.tree.levels[0]].sum(axis=1, keepdims=True) >= 0.5
            return Choices(self.tree, chosen, probabilities, scores * self.independent)
        tree, probabilities = scheme.tree, scheme.probabilities(probabilities)
        # For `threshold`, a label scores above 0 where it has most of its parent's probability.
        given_parent = tree.given_parent(probabilities).clip(1e-9, 1 - 1e-9)
        scores = np.log(given_parent / (1 - given_parent))
        chosen = rules.choose(tree, scores, probabilities, independent=False)
        tops = probabilities[:, tree.levels[0]]
        chosen &= (tops.max(axis=1) >= 1 - tops.sum(axis=1))[:, None]
        return Choices(tree, chosen, probabilities, np.zeros_like(scores))

    def decode(
        self, rules: DecodingRules, scheme: Scheme | None, scored: ScoredMentions
    ) -> list[dict[str, float]]:
        """Each mention's types with their confidence, general first."""
        choices = self.choose(rules, scheme, scored)
        plain, labelled = self.calibrations(scheme)
        calibrated = calibrated_confidence(choices, plain)
        if labelled and np.count_nonzero(scored.has_label):
            with_label = calibrated_confidence(choices, labelled)
            calibrated = np.where(scored.has_label[:, None], with_label, calibrated)
        types = rules.read(choices.tree, choices.chosen, calibrated)
        if scheme is None:
            return types
        spell = scheme.spellings.get
        return [{spell(path, path): value for path, value in own.items()} for own in types]

    @cached_property
    def _evidence_table(self) -> EvidenceTable:
        return EvidenceTable(self.tree, self.evidence)

    def to_json(self) -> dict[str, Any]:
        return {
            "types": list(self.tree.labels),
            "counts": self.tree.counts.to_json(),
            "scale": self.scale,
            "independent": self.independent,
            "calibration": list(self.calibration),
            "evidence": self.evidence,
            "label_calibration": list(self.label_calibration),
            "scheme_calibrations": self.scheme_calibrations,
            "open_stops": self.open_stops,
            "is_open": self.is_open,
            "stops": self.tree.stops,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "ScoreDecoder":
        tree = TypeTree(
            saved["types"], TypeCounts.from_json(saved["counts"]), saved.get("stops", ())
        )
        fields = {key: saved[key] for key in saved.keys() - {"types", "counts", "stops"}}
        return cls(tree, **{"open_stops": False, **fields})


def fit_calibration(choices: Choices, gold: Bools) -> Calibration:
    tree, chosen, probabilities, margins = choices
    return fit_weights(tree, margins, probabilities, chosen, gold).round(4).tolist()


def calibrated_confidence(choices: Choices, calibration: Calibration) -> Floats:
    tree, chosen, probabilities, margins = choices
    if not calibration:
        return probabilities
    return confidence(tree, np.array(calibration), margins, probabilities, chosen)
