"""The paper's fill-in-the-blank test: hide a type noun in a triple, and predict it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

from .discovery.learning import Findings
from .models.features import Slot, noun_slot
from .models.triples import frequent_verbs
from .models.type_system import TypeSystem
from .parsing.analysis import DocAnalysis
from .parsing.parse import Parse
from .settings import BASELINE, InductionSettings

POSITIONS = ("subject", "object")
# A model that has never seen a pair of words gets the baseline's guess rather than none.
FALLBACK = 0.001


class ClozeBlank(NamedTuple):
    slot: Slot
    position: int
    answer: int


class ClozeResult(NamedTuple):
    positions: np.ndarray
    ranks: np.ndarray  # of the right answer, from 1

    def accuracy(self, position: int) -> float:
        return float(np.mean(self.ranks[self.positions == position] == 1))

    def reciprocal_rank(self, position: int) -> float:
        return float(np.mean(1 / self.ranks[self.positions == position]))

    def p_value(self, other: "ClozeResult") -> float:
        """McNemar's exact test, two-sided, of a difference in accuracy on the same blanks."""
        right, other_right = self.ranks == 1, other.ranks == 1
        wins, differences = int(np.sum(right & ~other_right)), int(np.sum(right != other_right))
        return binomtest(wins, differences).pvalue if differences else 1.0


def cloze_test(
    parses: Iterable[Parse],
    findings: Findings,
    systems: Mapping[str, TypeSystem],
    settings: InductionSettings,
    hide_phrase: bool = False,
) -> dict[str, ClozeResult]:
    """Test systems fitted to `findings`. `hide_phrase` hides the noun's modifiers too."""
    verbs = set(frequent_verbs(findings.names.triples, settings.verbs))
    positions: list[int] = []
    ranks: dict[str, list[int]] = {name: [] for name in systems}
    for parse in parses:
        analysis = DocAnalysis(parse, findings.grammar, findings.vocabulary)
        blanks = list(_blanks(analysis, findings, verbs, settings.unknown_types, hide_phrase))
        positions += [blank.position for blank in blanks]
        if not blanks:
            continue
        slots = [blank.slot for blank in blanks]
        predictions = {
            name: system.model.predict(analysis, slots) for name, system in systems.items()
        }
        for name, scores in predictions.items():
            scores = scores + FALLBACK * predictions.get(BASELINE, 0)
            ranks[name] += _ranks(scores[:, : settings.unknown_types], blanks)
    return {name: ClozeResult(np.array(positions), np.array(ranks[name])) for name in systems}


def _blanks(
    analysis: DocAnalysis, findings: Findings, verbs: set[str], candidates: int, hide_phrase: bool
) -> Iterator[ClozeBlank]:
    """Each noun is blanked once. Like the paper, skip what would leave two unknown arguments."""
    seen = set()
    for places, (subject, verb, target) in analysis.triples.items():
        for position, (token, other) in enumerate(
            ((places.subject, target), (places.object, subject))
        ):
            noun = analysis.nouns.get(token)
            if not noun or noun.type >= candidates or verb not in verbs or token in seen:
                continue
            if other.is_name and other.text not in findings.dictionary:
                continue
            seen.add(token)
            slot = noun_slot(noun)
            if hide_phrase:
                slot = slot._replace(hidden=slot.hidden | {*analysis.parse.phrase(token, token)})
            yield ClozeBlank(slot, position, noun.type)


def _ranks(scores: np.ndarray, blanks: Sequence[ClozeBlank]) -> list[int]:
    """Ties go to the better attested type."""
    order = np.argsort(-scores, axis=1, kind="stable")
    answers = np.array([blank.answer for blank in blanks])
    return (np.argmax(order == answers[:, None], axis=1) + 1).tolist()
