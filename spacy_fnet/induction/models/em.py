"""EM over subject-verb-object triples whose types are hidden. settings.py lists the models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.sparse import csr_array

# Tables over one side of the verb are multiplied there first, where there are few combinations.
SIDES = ("vsS", "voO", "vso")
BLOCK = 2048  # triples at a time, so that the work stays in the processor's cache
UNKNOWN = 0  # the symbol of an unknown name
UNSEEN = 1e-9  # lets the other tables rank the types where one has never seen a combination

Columns = Mapping[str, np.ndarray]


@dataclass
class Lattice:
    """Every pair of types that each triple may have; those of one triple are adjacent."""

    starts: np.ndarray  # and, last, the end
    emission: np.ndarray
    values: Columns


@dataclass
class ProbabilityTable:
    codes: np.ndarray  # sorted
    probabilities: np.ndarray


def build_lattice(triples: np.ndarray, emissions: csr_array) -> Lattice:
    """`triples` has rows of subject symbol, verb, object symbol; `emissions` a row a symbol."""
    subjects, verbs, objects = triples.T
    first = emissions[subjects]
    spread = np.diff(first.indptr)
    second = emissions[np.repeat(objects, spread)]
    widths = np.diff(second.indptr)
    starts = second.indptr[first.indptr]
    sizes = np.diff(starts)
    values = {
        "s": np.repeat(first.indices, widths),
        "v": np.repeat(verbs.astype(np.int32), sizes),
        "o": second.indices,
        "S": np.repeat(subjects == UNKNOWN, sizes),
        "O": np.repeat(objects == UNKNOWN, sizes),
    }
    return Lattice(starts, np.repeat(first.data, widths) * second.data, values)


def fit(
    lattice: Lattice,
    counts: np.ndarray,
    structure: Sequence[str],
    sizes: Mapping[str, int],
    rounds: int,
    tolerance: float = 1e-6,
) -> tuple[list[ProbabilityTable], list[float]]:
    """The learned tables, and the log-likelihood at the start of each round."""
    uses = [(table, use) for table, tied in enumerate(structure) for use in _uses(tied)]
    side_of = {use: next(side for side in SIDES if set(use) <= set(side)) for _, use in uses}
    sides = {
        side: _distinct(side, lattice.values, sizes) for side in dict.fromkeys(side_of.values())
    }
    tables, parents = [], []
    rows: dict[str, np.ndarray] = {}
    for tied in structure:
        codes = [_encode(use, sides[side_of[use]][0], sizes) for use in _uses(tied)]
        distinct, inverse = _unique(np.concatenate(codes))
        rows |= zip(_uses(tied), np.split(inverse, np.cumsum([*map(len, codes)])), strict=False)
        parents.append(np.flatnonzero(np.diff(distinct // sizes[tied[0]], prepend=-1)))
        tables.append(ProbabilityTable(distinct, _normalise(np.ones(len(distinct)), parents[-1])))

    cells = {side: inverse for side, (_, inverse) in sides.items()}
    history: list[float] = []
    for _ in range(rounds):
        products: dict[str, np.ndarray] = {}
        for table, use in uses:
            factor = tables[table].probabilities[rows[use]]
            side = side_of[use]
            products[side] = products[side] * factor if side in products else factor
        likelihood, expected = _expect(lattice, counts, products, cells)
        history.append(likelihood)
        if len(history) > 1 and history[-1] - history[-2] < tolerance * abs(history[-1]):
            break
        for table, tied in enumerate(structure):
            parts = (
                np.bincount(rows[use], expected[side_of[use]], len(tables[table].codes))
                for use in _uses(tied)
            )
            tables[table].probabilities = _normalise(reduce(np.add, parts), parents[table])
    return tables, history


def _expect(
    lattice: Lattice, counts: np.ndarray, products: Columns, cells: Columns
) -> tuple[float, Columns]:
    """The log-likelihood, and the expected count of each combination on each side."""
    expected = {side: np.zeros_like(product) for side, product in products.items()}
    total = 0.0
    for first in range(0, len(counts), BLOCK):
        starts, weights = lattice.starts[first : first + BLOCK + 1], counts[first : first + BLOCK]
        block = slice(starts[0], starts[-1])
        joint = lattice.emission[block].copy()
        for side, product in products.items():
            joint *= product.take(cells[side][block], mode="clip")  # "clip" skips a bounds check
        likelihoods = np.add.reduceat(joint, starts[:-1] - starts[0])
        total += float(weights @ np.log(likelihoods))
        joint *= np.repeat(weights / likelihoods, np.diff(starts))
        for side, sums in expected.items():
            np.add.at(sums, cells[side][block], joint)
    return total, expected


def probability(
    values: Columns,
    structure: Sequence[str],
    tables: Sequence[ProbabilityTable],
    sizes: Mapping[str, int],
) -> np.ndarray:
    """The product of the tables over each row of `values`, leaving out variables not given."""
    product = np.ones(len(values["v"]))
    for tied, table in zip(structure, tables, strict=True):
        for use in _uses(tied):
            if set(use) <= values.keys():
                codes = _encode(use, values, sizes)
                rows = np.searchsorted(table.codes, codes).clip(max=len(table.codes) - 1)
                product *= UNSEEN + table.probabilities[rows] * (table.codes[rows] == codes)
    return product


def _uses(tied: str) -> list[str]:
    """Each use of a table as its variables, with the child last."""
    return [use[2:] + use[0] for use in tied.split("=")]


def _encode(variables: str, values: Columns, sizes: Mapping[str, int]) -> np.ndarray:
    codes = values[variables[0]].astype(np.int64)
    for variable in variables[1:]:
        codes *= sizes[variable]
        codes += values[variable]
    return codes


def _distinct(
    variables: str, values: Columns, sizes: Mapping[str, int]
) -> tuple[Columns, np.ndarray]:
    """The combinations of some variables that occur, and which one each row has."""
    codes, inverse = _unique(_encode(variables, values, sizes))
    columns = np.unravel_index(codes, [sizes[variable] for variable in variables])
    return dict(zip(variables, columns, strict=True)), inverse


def _unique(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse, but without sorting where the codes are dense."""
    if codes.max() > 4 * len(codes):
        return np.unique(codes, return_inverse=True)
    present = np.zeros(codes.max() + 1, dtype=bool)
    present[codes] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[codes]


def _normalise(expected: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """In place, within each run of rows that share their parents."""
    totals = np.maximum(np.add.reduceat(expected, starts), 1e-300)
    expected /= np.repeat(totals, np.diff(starts, append=len(expected)))
    return expected
