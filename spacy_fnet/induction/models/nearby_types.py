"""Features from the other type nouns near a slot.

A document that has mentioned a defendant is likely to do so again, above all nearby or in the same
role. All types share these features' weights, so they also help with rare verbs and types.
"""

from collections.abc import Sequence

import numpy as np

from .features import Slot, SlotFeatures, noun_slot

MAX_DISTANCE = 4000  # tokens on either side; it keeps the work linear in a very long document
BLOCK = 128  # slots at a time
DECAYS = (6, 30, 200)  # the distances, in tokens, at which a noun counts half
KEYS = 4
# Each kernel weights a noun for a slot: always 1, by whether it describes a name, by how early it
# is, by each decay before and after the slot, and by whether each key matches.
KERNELS = 3 + 2 * len(DECAYS) + KEYS
NEARBY_WIDTH = 2 * KERNELS + 1


def nearby_type_features(
    features: SlotFeatures, slots: Sequence[Slot]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A row for each slot and each type near it: the slot, the type and NEARBY_WIDTH values."""
    analysis = features.analysis
    nouns = list(analysis.nouns.values())
    positions = np.array([noun.end - 1 for noun in nouns], dtype=np.int32)
    types = np.array([noun.type for noun in nouns], dtype=np.int32)
    column = {noun.end - 1: index for index, noun in enumerate(nouns)}
    modifiers = {noun for entity in analysis.entities for noun in entity.modifiers}
    describes = np.array([noun in modifiers for noun in nouns])
    ids: dict[object, int] = {}
    noun_keys = _keys(features, [noun_slot(noun) for noun in nouns], ids)
    slot_keys = _keys(features, slots, ids)
    places = np.array([slot.places[0][2] for slot in slots], dtype=np.int32)

    parts = [
        (np.empty(0, np.int32), np.empty(0, np.int32), np.empty((0, NEARBY_WIDTH), np.float16))
    ]
    order = np.argsort(places, kind="stable").astype(np.int32)
    for block in (order[start : start + BLOCK] for start in range(0, len(slots), BLOCK)):
        low, high = np.searchsorted(
            positions, [places[block[0]] - MAX_DISTANCE, places[block[-1]] + MAX_DISTANCE]
        )
        if low == high:
            continue
        offsets = (positions[low:high] - places[block, None]).astype(np.float32)
        visible = np.abs(offsets) < MAX_DISTANCE
        for row, slot in enumerate(block.tolist()):
            for token in slots[slot].hidden:
                if low <= column.get(token, -1) < high:
                    visible[row, column[token] - low] = False
        kernels = np.empty((KERNELS, *offsets.shape), dtype=np.float32)
        kernels[0] = 1
        kernels[1] = describes[low:high]
        kernels[2] = 1 / (1 + np.arange(low, high)) ** 2
        for index, decay in enumerate(DECAYS):
            closeness = 1 / (1 + (offsets / decay) ** 2)
            kernels[3 + 2 * index] = closeness * (offsets < 0)
            kernels[4 + 2 * index] = closeness * (offsets > 0)
        kernels[-KEYS:] = slot_keys[:, block, None] == noun_keys[:, None, low:high]
        kernels *= visible
        present = np.unique(types[low:high])
        sums = kernels @ (types[low:high, None] == present).astype(np.float32)
        rows, columns = np.nonzero(sums[0])
        shares = sums / (sums.sum(axis=2, keepdims=True) + 0.1)
        values = np.concatenate([np.log1p(sums), np.sqrt(shares), np.ones_like(sums[:1])])
        parts.append((block[rows], present[columns], values[:, rows, columns].T.astype(np.float16)))
    rows, found, values = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    by_slot = np.argsort(rows, kind="stable")
    return rows[by_slot], found[by_slot], values[by_slot]


def _keys(features: SlotFeatures, slots: Sequence[Slot], ids: dict[object, int]) -> np.ndarray:
    """KEYS numbers for each slot, equal where two share a role or a neighbouring word."""
    keys = []
    for slot in slots:
        start, end, root = slot.places[0]
        token, governor = features.role(root, slot.hidden)
        dep = features.parse.deps[token]
        before = features.beside(start - 1, -1, slot.hidden)
        after = features.beside(end, 1, slot.hidden)
        keys += [ids.setdefault(key, len(ids)) for key in (dep, (dep, governor), before, after)]
    return np.array(keys, dtype=np.int32).reshape(-1, KEYS).T
