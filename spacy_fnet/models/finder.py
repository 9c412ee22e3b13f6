"""Finding mentions and encoding them, in one pass of a span encoder."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

import numpy as np
import torch

from ..layers.tagger import TAGS
from ..taxonomy.arrays import DeviceArray, Floats, Ints
from .span_encoder import chunk_states, pool
from .torch_layer import shim_of
from .typer import Encoder, Typer
from .windows import MentionBatch, Windows, find_windows

UNKNOWN_TAG = -1
_LETTERS = np.frombuffer(TAGS.encode(), dtype=np.uint8)
_MENTION = re.compile(b"BI*L|U")
# From a start and an end to the first token and the last.
_LAST = np.array([0, 1])


@torch.inference_mode()
def find_and_score(model: Typer, batch: MentionBatch) -> tuple[Ints, Floats]:
    """The batch's own mentions and then those found, which may overlap any others: their bounds
    among the batch's tokens, and their scores. Vectors are larger, so none outlives its chunk.
    """
    encoder, head, ops = model.get_ref("encoder"), model.get_ref("head"), model.ops
    bounds = [batch.bounds()]
    scores = [np.empty((len(bounds[0]), shim_of(head).sizes["types"]), dtype=np.float32)]
    for chunk, states in chunk_states(encoder, find_windows(batch, everywhere=True)):
        tags = encoder.get_ref("tagger").predict((states, chunk.lengths))
        found, given = _decode(chunk, ops.to_numpy(tags)), len(chunk.order)
        mentions = np.concatenate([chunk.mentions, found]) if given else found
        if len(mentions):
            own = ops.to_numpy(head.predict((pool(encoder, chunk, states, mentions)[0],)))
            scores[0][chunk.order] = own[:given]
            scores.append(own[given:])
            bounds.append(chunk.tokens.take(found[:, 1:] - _LAST) + _LAST)
    return np.concatenate(bounds), np.concatenate(scores)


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
    closings, cores = list(accumulate(windows.lengths.tolist())), windows.cores.tolist()
    rows: list[int] = []
    for match in _MENTION.finditer(letters):
        start, end = match.span()
        window = bisect_right(closings, start)
        if cores[window][0] <= start < cores[window][1] and end <= closings[window]:
            rows += window, start, end
    return np.array(rows, dtype=np.int64).reshape(-1, 3)
