"""Loading a pipeline that the user has named, and asking what it can do."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from .. import load
from ..errors import UserError

BUNDLED = "bundled"
TYPER_FACTORIES = ("fine_types", "fine_entities")


def load_pipeline(name: str | Path | None) -> Language:
    """A folder, an installed package or, for `BUNDLED` or None, `spacy_fnet.load()`."""
    if name is None or (str(name) == BUNDLED and not Path(name, "config.cfg").exists()):
        return load()
    if not (
        Path(name).exists() or spacy.util.is_package(str(name)) or str(name).startswith("blank:")
    ):
        raise UserError(
            f"There is no pipeline {str(name)!r}. Name `{BUNDLED}` or a folder such as "
            f"training/model-best, or install a package: python -m spacy download {name}"
        )
    try:
        return spacy.load(name)
    except UserError:
        raise
    except Exception as error:
        # Each of spaCy's components fails in a way of its own on a damaged file.
        reason = str(error).strip().partition("\n")[0]
        raise UserError(
            f"this is not a whole spaCy pipeline. Copy, install or train it again. ({reason})", name
        ) from error


def typers(nlp: Language) -> list[Any]:
    return [
        pipe for name, pipe in nlp.pipeline if nlp.get_pipe_meta(name).factory in TYPER_FACTORIES
    ]


def find_typer(nlp: Language) -> Any:
    """The pipeline's first `FineTypes`."""
    if not (found := typers(nlp)):
        raise UserError(
            f"This pipeline has no fine_types component, only {nlp.pipe_names}. Name one that has."
        )
    return found[0]


def finds_mentions(nlp: Language, names: Iterable[str] | None = None) -> bool:
    """Whether any of the components may. One that doesn't declare what it sets counts."""
    metas = map(nlp.get_pipe_meta, nlp.pipe_names if names is None else names)
    return any(
        not meta.assigns
        or meta.factory == "induced_types"
        or not {"doc.ents", "doc.spans"}.isdisjoint(meta.assigns)
        for meta in metas
    )
