"""The architecture with a transformer of its own, through spacy-transformers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from typing import Any

import numpy as np
from spacy.attrs import SPACY
from spacy.tokens import Doc, Span
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Model, get_current_ops, reduce_mean
from torch.nn.attention import SDPBackend, sdpa_kernel

from ..errors import import_extra
from ..taxonomy.arrays import DeviceArray
from .span_encoder import TokenStates, build_span_encoder
from .torch_layer import avoid_hang_after_fork
from .typer import EncoderTraits, Typer, build_typer
from .windows import MentionBatch, Windows, find_windows
from .word_pieces import fetching, plain_text

TOKEN_BUDGET = 1024
# A piece has at least one byte, so this many always fit in 512 pieces.
MAX_BYTES = 500
# The new layers start from nothing, and a transformer's learning rate is too slow for them.
NEW_LAYER_RATE = 20.0
# Not cuDNN's, which plans anew for each batch shape and so halves the speed of training.
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@registry.architectures("spacy_fnet.TransformerTyper.v1")
def build_transformer_typer(
    name: str = "FacebookAI/roberta-base", mixed_precision: bool = True, dropout: float = 0.1
) -> Typer:
    """`name` is a Hugging Face encoder or its folder. Mixed precision applies only on a GPU."""
    import_extra("spacy_transformers", "transformers")
    on_gpu = get_current_ops().device_type == "gpu"
    transformer = registry.get("architectures", "spacy-transformers.Tok2VecTransformer.v3")(
        name=name,
        get_spans=_packed_spans,
        # Some sentence encoders declare a shorter limit than their positions allow.
        tokenizer_config={"use_fast": True, "model_max_length": 512},
        transformer_config={"dtype": "float32"},
        pooling=reduce_mean(),
        mixed_precision=mixed_precision and on_gpu,
        grad_scaler_config={"init_scale": 4096.0},
    )
    states: TokenStates = Model(
        "transformer_states",
        _forward,
        init=_init,
        layers=[transformer],
        attrs={"budget": TOKEN_BUDGET, "source": name},
        dims={"nO": None},
    )
    encoder = build_span_encoder(states, hidden_width=0, dropout=dropout, rate=NEW_LAYER_RATE)
    traits = EncoderTraits(knows_language=True, requirements=("spacy-transformers>=2.0,<3",))
    return build_typer(encoder, traits, dropout=dropout, rate=NEW_LAYER_RATE)


def sentence_windows(docs: Iterable[Doc]) -> list[list[Span]]:
    """Spans for a shared transformer that cover every token and never exceed its length."""
    spans = []
    for doc in docs:
        windows = find_windows(MentionBatch([doc], [[]]), everywhere=True)
        closings = np.cumsum(windows.lengths)
        starts = np.sort(windows.tokens[closings - windows.lengths])
        # spacy-transformers loses its place unless whitespace between the windows is covered too.
        ends = np.maximum(np.sort(windows.tokens[closings - 1]) + 1, [*starts[1:], len(doc)])
        bounds = zip([0, *starts[1:]], ends if len(starts) else [len(doc)], strict=True)
        spans.append([part for start, end in bounds if end for part in _fit(doc[start:end])])
    return spans


def _init(model: TokenStates, X: Any = None, Y: Any = None) -> None:
    with fetching(model.attrs["source"]):
        model.layers[0].initialize()
    inner = next(node for node in model.walk() if node.name == "transformer")
    model.set_dim("nO", inner.get_dim("nO"))


def _forward(model: TokenStates, windows: Windows, is_train: bool) -> tuple[DeviceArray, Callable]:
    avoid_hang_after_fork()
    with sdpa_kernel(ATTENTION) if model.ops.device_type == "gpu" else nullcontext():
        (states,), backprop = model.layers[0]([_pack(windows)], is_train)
    return states, lambda gradient: backprop([gradient])


def _pack(windows: Windows) -> Doc:
    """The windows as the sentences of one doc, since spacy-transformers works doc by doc."""
    strings = windows.docs[0].vocab.strings
    words = [plain_text(strings[orth]) for orth in windows.orths.tolist()]
    spaces = np.concatenate([doc.to_array(SPACY) for doc in windows.docs])[windows.tokens] == 1
    # A line break that was left out still parts its neighbours.
    spaces[:-1] |= np.diff(windows.tokens) != 1
    doc = Doc(Vocab(), words=words, spaces=spaces.tolist())
    doc.user_data["ends"] = np.cumsum(windows.lengths).tolist()
    return doc


def _packed_spans(docs: Iterable[Doc]) -> list[list[Span]]:
    (doc,) = docs
    ends = doc.user_data["ends"]
    bounds = zip([0, *ends], ends, strict=False)
    return [[part for start, end in bounds for part in _fit(doc[start:end])]]


def _fit(span: Span) -> Iterator[Span]:
    """The span or, if it might be too long, overlapping parts. A huge token stands alone."""
    if span.end_char - span.start_char <= MAX_BYTES // 4 or len(span.text.encode()) <= MAX_BYTES:
        yield span
        return
    edges = np.cumsum([0] + [len(token.text.encode()) + 1 for token in span])
    start = end = 0
    while end < len(span):
        end = max(start + 1, int(np.searchsorted(edges, edges[start] + MAX_BYTES, "right")) - 1)
        yield span[start:end]
        start = end - (end - start) // 4


def create_sentence_windows() -> Callable[[Iterable[Doc]], list[list[Span]]]:
    """Registered as the span getter `spacy_fnet.sentence_windows.v1`, by its entry point."""
    return sentence_windows
