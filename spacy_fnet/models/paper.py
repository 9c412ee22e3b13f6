"""The architecture of Abhishek, Anand and Awekar (2017)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Model, to_numpy

from ..errors import UserError
from ..layers.paper import PaperEncoder
from ..taxonomy.arrays import DeviceArray, Ints
from .torch_layer import no_gradient, shim_of, torch_layer
from .typer import Encoder, EncoderTraits, Typer, build_typer
from .windows import MentionBatch, Windows, find_windows

# Characters, and words where there are no vectors, are hashed into this many rows.
CHARACTER_ROWS = 2053
WORD_ROWS = 20011
LEARNED_WORD_WIDTH = 96
# Of a longer mention, the character LSTM reads both ends.
MAX_CHARACTERS = 200
TOKEN_BUDGET = 32768


@registry.architectures("spacy_fnet.PaperTyper.v1")
def build_paper_typer(
    character_width: int = 200,
    mention_width: int = 200,
    context_width: int = 100,
    joint_width: int = 500,
    dropout: float = 0.5,
) -> Typer:
    network = torch_layer(
        "paper_lstms",
        PaperEncoder,
        character_rows=CHARACTER_ROWS,
        character_width=character_width,
        mention_width=mention_width,
        context_width=context_width,
    )
    encoder: Encoder = Model("paper", _forward, init=_init, layers=[network], dims={"nO": None})
    traits = EncoderTraits(finds_mentions=False, reads_vectors=True)
    return build_typer(encoder, traits, joint_width=joint_width, learn_bias=False, dropout=dropout)


def _init(model: Encoder, X: MentionBatch, Y: Any = None) -> None:
    vocab, shim = X.docs[0].vocab, shim_of(model.layers[0])
    shim.notes = {"first_vector": _first_vector(vocab), "vectors": vocab.vectors.name}
    width = len(shim.notes["first_vector"])
    module = shim.build(word_width=width or LEARNED_WORD_WIDTH, word_rows=0 if width else WORD_ROWS)
    model.set_dim("nO", module.output_width)


def _forward(model: Encoder, batch: MentionBatch, is_train: bool) -> tuple[DeviceArray, Callable]:
    windows = find_windows(batch)
    network = model.layers[0]
    vectors: DeviceArray = model.ops.alloc2f(len(windows.order), model.get_dim("nO"))
    callbacks = []
    for chunk in windows.chunks(TOKEN_BUDGET, max_padding=1.0):
        vectors[chunk.order], backprop = network(network_inputs(model, chunk), is_train)
        callbacks.append((chunk.order, backprop))

    def backprop_chunks(gradient: DeviceArray) -> None:
        for order, backprop in callbacks:
            backprop(gradient[order])

    return vectors, backprop_chunks if is_train else no_gradient


def network_inputs(model: Encoder, windows: Windows) -> tuple[Any, ...]:
    vocab = windows.docs[0].vocab
    orths, word_ids = np.unique(windows.orths, return_inverse=True)
    window, starts, ends = windows.mentions.T
    closings = np.cumsum(windows.lengths)
    bounds = [(closings - windows.lengths)[window], starts, ends - 1, closings[window] - 1]

    # Each distinct spelling is read once.
    places: dict[str, tuple[int, int]] = {}
    spellings, total = [], 0
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        text = " ".join([vocab.strings[orth] for orth in windows.orths[start:end].tolist()])
        if len(text) > MAX_CHARACTERS:
            text = text[: MAX_CHARACTERS // 2] + text[-MAX_CHARACTERS // 2 :]
        if text not in places:
            places[text] = total, total + len(text) - 1
            total += len(text)
        spellings.append(places[text])
    characters = np.fromiter(map(ord, "".join(places)), dtype=np.int64) % CHARACTER_ROWS
    words = _words(shim_of(model.layers[0]).notes, vocab, orths)
    return words, word_ids, np.stack(bounds, axis=1), characters, np.array(spellings)


def _words(notes: dict[str, Any], vocab: Vocab, orths: Ints) -> Any:
    if not notes["first_vector"]:
        return (orths % np.uint64(WORD_ROWS)).astype(np.int64)
    if _first_vector(vocab) != notes["first_vector"]:
        raise UserError(
            f"This component was trained with word vectors ({notes['vectors']}, "
            f"{len(notes['first_vector'])} wide) that this pipeline lacks. Add it to a pipeline "
            "that has them, or copy them first: nlp.vocab.vectors = trained_nlp.vocab.vectors"
        )
    vectors = vocab.vectors
    if vectors.mode == "floret":
        return vectors.get_batch(orths.tolist())
    row_of = vectors.key2row.get
    rows = np.array(
        [
            row_of(orth) if orth in vectors.key2row else row_of(vocab[orth].lower, -1)
            for orth in orths.tolist()
        ]
    )
    words = vectors.data[rows]
    words[rows < 0] = 0
    return words


def _first_vector(vocab: Vocab) -> list[float]:
    """Tells one set of vectors from another, at no cost."""
    return to_numpy(vocab.vectors.data[0]).tolist() if vocab.vectors.size else []
