"""Readers of typed corpora. A new format is a `CorpusFormat`, and a line in `FORMATS`."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import UserError
from ...io.inputs import find_files
from ...io.shards import SUFFIX
from .base import CorpusFile, CorpusFormat, CorpusOptions, CorpusRecord
from .brat import BRAT
from .character_offsets import ANNOTATED, CLASSIC, DOCCANO, PRODIGY
from .columns import CONLL, FEWNERD
from .docbin import DOCBIN
from .inline import INLINE, WIKINER
from .label_studio import LABEL_STUDIO
from .token_lists import PARQUET, SPACY_JSON, TOKEN_LISTS
from .token_offsets import AFET, GLINER, OPEN_ENTITY, SHIMAOKA
from .webanno import WEBANNO

# The first that recognises a file reads it, so those with the surest signs come first.
FORMATS: dict[str, CorpusFormat] = {
    "spacy": DOCBIN,
    "brat": BRAT,
    "webanno": WEBANNO,
    "annotate": ANNOTATED,
    "labelstudio": LABEL_STUDIO,
    "afet": AFET,
    "openentity": OPEN_ENTITY,
    "gliner": GLINER,
    "spacyjson": SPACY_JSON,
    "classic": CLASSIC,
    "parquet": PARQUET,
    "tokens": TOKEN_LISTS,
    "prodigy": PRODIGY,
    "doccano": DOCCANO,
    "shimaoka": SHIMAOKA,
    "wikiner": WIKINER,
    "conll": CONLL,
    "fewnerd": FEWNERD,
    "inline": INLINE,
}
ALIASES = {
    **dict.fromkeys(["bio", "iob", "conllu"], "conll"),
    "choi": "openentity",
    "docbin": "spacy",
    "huggingface": "tokens",
    "inception": "webanno",
}


def read_corpus(
    path: Path, wanted: str | None, options: CorpusOptions, remarks: list[str]
) -> Iterator[tuple[Path, Iterator[CorpusRecord]]]:
    """The records of a file, or of each one in a folder. `remarks` is told how they were read."""
    found = find_files([path], format="text")
    # brat keeps texts and settings beside its annotations.
    files = [file for file in found if file.suffix in (".ann", SUFFIX)] or found
    stems = {file.with_suffix("") for file in files}
    if others := sum(file.with_suffix("") not in stems for file in found):
        remarks.append(f"Passed over other files in the folder: {others:,}")
    for each in files:
        file = CorpusFile(each, options)
        name = choose_format(file, wanted)
        yield each, FORMATS[name].read(file)
        remarks += [new for new in (f"Read {path} as {name}.", *file.remarks) if new not in remarks]


def choose_format(file: CorpusFile, wanted: str | None = None) -> str:
    """The name in `FORMATS` to read the file with. A wanted format must recognise it too."""
    name = format_named(wanted) if wanted else None
    if name and FORMATS[name].recognises(file):
        return name
    found = next((key for key, format in FORMATS.items() if format.recognises(file)), None)
    if found and (not name or FORMATS[name].read is FORMATS[found].read):
        return name or found
    if not file.keys and not any(map(str.strip, file.head)):
        raise UserError("the file is empty.", file.path)
    if name:
        advice = f"It looks like {found}: leave out --format." if found else _describe(file)
        raise UserError(f"this is not {name} ({FORMATS[name].shape}). {advice}", file.path)
    message = f"this looks like none of the formats {', '.join(sorted(FORMATS))}."
    raise UserError(f"{message} {_describe(file)}", file.path)


def format_named(name: str) -> str:
    """The key in `FORMATS` for a name as people write it, such as Few-NERD."""
    key = "".join(filter(str.isalpha, name.lower()))
    key = ALIASES.get(key, key)
    if key not in FORMATS:
        raise UserError(f"Unknown format {name!r}. Choose from {', '.join(sorted(FORMATS))}.")
    return key


def _describe(file: CorpusFile) -> str:
    if {"fine_type", "context"} <= set(file.keys):
        return "The CSV that annotate writes lacks the texts: have it write .jsonl or .spacy."
    if file.keys:
        return (
            f"No mention was found in its fields ({', '.join(file.keys[:20])}). If they hold "
            "tokens and tags, name them with --word-column and --tag-column."
        )
    first = next(filter(str.strip, file.head), "").strip()
    return f"It starts {first!r:.80}. Name any columns with --word-column and --tag-column."
