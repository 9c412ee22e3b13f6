"""The model's types, and what other people's labels mean among them."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from spacy_fnet.taxonomy.paths import lineage
from spacy_fnet.taxonomy.tree import TypeTree

DATA = Path(__file__).parent / "data"


def read_rows(path: Path) -> Iterator[list[str]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.startswith("# "):
            yield line.split("\t")


_HEADER, *_ROWS = read_rows(DATA / "types.tsv")
TABLE = {row[0]: dict(zip(_HEADER, row, strict=False)) for row in _ROWS}
TREE = TypeTree(TABLE)
# Last segments are unique, and the data files use them.
PATH = {path.rpartition("/")[2]: path for path in TABLE}
SCHEMES = _HEADER[3:]
# BELOW[a, b]: whether type b is a or lies under it.
BELOW = TREE.mask([lineage(path) for path in TREE.labels]).T
_TERMS = {
    term.lower(): PATH.get(name, "")
    for name, terms in read_rows(DATA / "nouns.tsv")
    for term in terms.split("; ")
}


def under(*names: str) -> tuple[str, ...]:
    """The named types and all below them."""
    columns = BELOW[[TREE.index[PATH[name]] for name in names]].any(axis=0)
    return tuple(TREE.labels[column] for column in np.flatnonzero(columns))


def scheme_label(scheme: str, path: str) -> str | None:
    label = next(filter(None, (TABLE[own].get(scheme) for own in reversed(lineage(path)))))
    return None if label == "-" else label


@cache
def fewnerd_candidates(label: str) -> tuple[str, ...]:
    """The types that a Few-NERD type covers. Its annotators put some of ours under two."""
    also = {
        "/location/other": ("region", "continent"),
        "/product/airplane": ("spacecraft",),
        "/person/artist_author": ("journalist",),
        "/organization/government_governmentagency": ("international",),
        "/organization/company": ("exchange",),
        "/other/livingthing": ("other",),
        "/other/biologything": ("other",),
    }
    own = [path for path in TABLE if scheme_label("fewnerd", path) == label]
    return (*own, *(PATH[name] for name in also.get(label, ())))


@cache
def type_of_noun(phrase: str, source: str = "") -> str:
    """The type that a noun phrase or a list's label stands for, or "" for none."""
    phrase = phrase.lower().replace("_", " ")
    words = phrase.split()
    endings = [" ".join(words[start:]) for start in range(len(words))]
    for term in (f"{source}:{phrase}", *endings, re.sub(r".*[/-]", "", phrase)):
        if term in _TERMS:
            return _TERMS[term]
    return ""


def type_of_plural(phrase: str) -> str:
    singulars = (re.sub(*rule, phrase) for rule in (("s$", ""), ("ies$", "y"), ("es$", "")))
    return next(filter(None, map(type_of_noun, singulars)), "")
