"""Finding mentions and encoding them, in one pass of a span encoder."""

import re
from collections.abc import Callable

import numpy as np

from ..layers.tagger import TAGS
from ..taxonomy.arrays import DeviceArray, Floats, Ints
from .span_encoder import chunk_states, pool
from .typer import Encoder
from .windows import MentionBatch, Windows, find_windows

UNKNOWN_TAG = -1
_LETTERS = np.frombuffer(TAGS.encode(), dtype=np.uint8)


def find_and_encode(encoder: Encoder, batch: MentionBatch) -> tuple[Ints, DeviceArray]:
    """The batch's own mentions and then those found, which may overlap any others: their bounds
    among the batch's tokens, and their vectors.
    """
    ops, bounds = encoder.ops, [batch.bounds()]
    vectors: list[DeviceArray] = [ops.alloc2f(len(bounds[0]), encoder.get_dim("nO"))]
    for chunk, states in chunk_states(encoder, find_windows(batch, everywhere=True)):
        tags = encoder.get_ref("tagger").predict((states, chunk.lengths))
        found = _decode(chunk, ops.to_numpy(tags))
        pooled, _ = pool(encoder, chunk, states, np.concatenate([chunk.mentions, found]))
        vectors[0][chunk.order] = pooled[: len(chunk.order)]
        vectors.append(pooled[len(chunk.order) :])
        bounds.append(np.stack([chunk.tokens[found[:, 1]], chunk.tokens[found[:, 2] - 1] + 1], 1))
    return np.concatenate(bounds), ops.xp.concatenate(vectors)


def begin_joint_update(
    encoder: Encoder, batch: MentionBatch, complete: list[bool]
) -> tuple[DeviceArray, Callable, float]:
    """The mentions' vectors, their callback, and the tagger's loss, whose gradient that callback
    adds. The tagger learns only from the docs that are `complete`.
    """
    ops, windows = encoder.ops, find_windows(batch, everywhere=True)
    states, backprop_states = encoder.get_ref("states").begin_update(windows)
    vectors: DeviceArray = ops.alloc2f(len(windows.order), encoder.get_dim("nO"))
    vectors[windows.order], backprop_pool = pool(encoder, windows, states, windows.mentions, True)

    gold = _gold_tags(batch, complete)[windows.tokens]
    # Weighed like the types' loss, which is a mean over mentions.
    targets = (gold[:, None] == np.arange(len(TAGS))) / max(1, len(vectors), len(gold) / 10)
    gradient = ops.asarray2f(-targets.astype(np.float32))
    tags, backprop_tags = encoder.get_ref("tagger").begin_update((states, windows.lengths))

    def backprop(d_vectors: DeviceArray) -> None:
        backprop_states(backprop_pool(d_vectors[windows.order]) + backprop_tags(gradient))

    return vectors, backprop, float((tags * gradient).sum())


def _gold_tags(batch: MentionBatch, complete: list[bool]) -> Ints:
    outside, begin, inside, last, unit = range(len(TAGS))
    tags = np.repeat(np.where(complete, outside, UNKNOWN_TAG), np.diff(batch.doc_starts))
    # Entities cannot overlap, so of nested mentions the longest is the one to find.
    for start, end in sorted(batch.bounds().tolist(), key=lambda pair: pair[0] - pair[1]):
        if not tags[start:end].any():
            tags[start:end] = inside
            tags[start], tags[end - 1] = (begin, last) if end - start > 1 else (unit, unit)
    return tags


def _decode(windows: Windows, log_probabilities: Floats) -> Ints:
    """Rows as in `Windows.mentions`, for each well-formed run of tags that starts in a core."""
    letters = _LETTERS[log_probabilities.argmax(axis=1)].tobytes()
    runs = [match.span() for match in re.finditer(b"BI*L|U", letters)]
    starts, ends = np.array(runs, dtype=np.int64).reshape(-1, 2).T
    closings = np.cumsum(windows.lengths)
    window = np.searchsorted(closings, starts, side="right")
    core_start, core_end = windows.cores[window].T
    valid = (core_start <= starts) & (starts < core_end) & (ends <= closings[window])
    return np.stack([window, starts, ends], axis=1)[valid]
