"""Word pieces: where a vocabulary and its embeddings come from, and splitting tokens with it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import torch
from safetensors import safe_open
from spacy.strings import StringStore
from tokenizers import Tokenizer

from .. import pretrained
from ..errors import UserError
from ..layers.embedding import LOWER, TITLE, UNCASED, UPPER, reduce_table
from ..taxonomy.arrays import Floats, Ints
from .torch_layer import ModuleShim, shim_of
from .typer import Typer

# Text that the vocabulary lacks, such as most Chinese, is hashed into this many further rows.
SPARE_ROWS = 1024
CACHE_SIZE = 30_000
# The start of a longer token says enough about it.
MAX_TOKEN_CHARACTERS = 40
_QUOTES = str.maketrans("“”„«»‘’`", '"""""\'\'\'')


def plain_text(token: str) -> str:
    """A token with its quotation marks in one form, whichever corpus or typesetter it is from."""
    return token[:MAX_TOKEN_CHARACTERS].translate(_QUOTES).replace("''", '"')


class WordPieces:
    def __init__(self, tokenizer: str) -> None:
        """`tokenizer` is the text of a Hugging Face `tokenizer.json`."""
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._size = self._tokenizer.get_vocab_size()
        self._unknown = {self._tokenizer.token_to_id(name) for name in ("[UNK]", "<unk>")}
        # By a token's hash, which stays valid outside a memory zone: 4 * piece + letter case.
        self._cache: dict[int, tuple[int, ...]] = {}

    @property
    def rows(self) -> int:
        return self._size + SPARE_ROWS

    def split(self, orths: Ints, strings: StringStore) -> tuple[Ints, Ints, Ints]:
        """The tokens' pieces, the letter case of each, and how many each token has."""
        keys = orths.tolist()
        if len(self._cache) > CACHE_SIZE:
            self._cache = {}
        # Held locally, since another thread may replace it.
        cache = self._cache
        if new := set(keys).difference(cache):
            cache.update(zip(new, self.encode_tokens([strings[key] for key in new]), strict=True))
        found = [cache[key] for key in keys]
        codes = np.fromiter(chain.from_iterable(found), dtype=np.int64)
        return codes >> 2, codes & 3, np.fromiter(map(len, found), dtype=np.int64)

    def encode_tokens(self, tokens: list[str]) -> list[tuple[int, ...]]:
        texts = [plain_text(token) for token in tokens]
        encoding: Any = self._tokenizer.encode(
            texts, is_pretokenized=True, add_special_tokens=False
        )
        codes: list[list[int]] = [[] for _ in texts]
        for piece, token, (start, end) in zip(
            encoding.ids, encoding.word_ids, encoding.offsets, strict=True
        ):
            text = texts[token][start:end]
            if piece in self._unknown:
                piece = self._size + crc32(text.lower().encode()) % SPARE_ROWS
            codes[token].append(4 * piece + letter_case(text))
        return [tuple(pieces) or (4 * self._size + UNCASED,) for pieces in codes]


def letter_case(text: str) -> int:
    if text.islower():
        return LOWER
    if text.isupper():
        return UPPER
    return UNCASED if text == text.lower() else TITLE


# Shared by the components that have the same vocabulary, and never saved or pickled.
word_pieces = lru_cache(maxsize=4)(WordPieces)


def build_with_pieces(shim: ModuleShim, source: str | None) -> None:
    """Build a module that has a `table`, from a Hugging Face encoder's pieces and embeddings.

    With no `source`, the pieces are the bundled model's and the embeddings random.
    """
    tokenizer = _read_tokenizer(source)
    shim.notes = {"tokenizer": tokenizer}
    table = shim.build(rows=word_pieces(tokenizer).rows).table
    with torch.no_grad():
        table.normal_(std=0.3)
        if source:
            reduced = reduce_table(_embedding_table(source), table.shape[1])[: len(table)]
            table[: len(reduced), : reduced.shape[1]] = reduced


def embed_words(model: Typer, words: list[str]) -> Floats:
    """The mean of each word's pieces, for a model whose first layer `build_with_pieces` built."""
    shim = shim_of(model.get_ref("encoder").get_ref("states").layers[0])
    table = shim.module.table.detach().cpu().numpy()
    split = word_pieces(shim.notes["tokenizer"]).encode_tokens(words)
    return np.array([table[np.array(codes) >> 2].mean(axis=0) for codes in split]) - table.mean(
        axis=0
    )


@contextmanager
def fetching(source: str) -> Iterator[None]:
    """Turn a failure to get a Hugging Face model into one line."""
    try:
        yield
    except (OSError, RuntimeError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise UserError(
            f"Could not get the model {source!r}. Check its name and the network, or name a "
            f"folder that holds it. ({reason})"
        ) from None


def _read_tokenizer(source: str | None) -> str:
    if not source:
        return (pretrained.find(pretrained.DEFAULT) / pretrained.TOKENIZER).read_text("utf-8")
    tokenizer = json.loads(_model_file(source, "tokenizer.json").read_bytes())
    # Tokens are split one by one. RoBERTa's pieces for a word's start include the space before it.
    splitter = tokenizer["pre_tokenizer"] or {}
    for step in splitter.get("pretokenizers", [splitter]):
        if step.get("type") == "ByteLevel":
            step["add_prefix_space"] = True
    return json.dumps(tokenizer, ensure_ascii=False, separators=(",", ":"))


def _embedding_table(source: str) -> torch.Tensor:
    with safe_open(_model_file(source, "model.safetensors"), framework="pt") as weights:
        names = weights.keys()
        for name in names:
            if name.endswith(("word_embeddings.weight", "tok_embeddings.weight")):
                return weights.get_tensor(name)
    raise UserError(f"pieces = {source!r} has no table of word embeddings. Name a BERT-like model.")


def _model_file(source: str, name: str) -> Path:
    if Path(source).is_dir():
        return Path(source, name)
    from huggingface_hub import hf_hub_download

    with fetching(source):
        return Path(hf_hub_download(source, name))
