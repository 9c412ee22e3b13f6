from pathlib import Path
from typing import Annotated

import typer

from .convert import Dev, DevShare, Hierarchy, Lang, Output, Seed
from .options import Encoding


def label(
    texts: Annotated[
        Path, typer.Argument(metavar="TEXTS", help="Raw text: a file, folder or quoted pattern.")
    ],
    gazetteer: Annotated[
        Path,
        typer.Argument(
            metavar="GAZETTEER",
            help="CSV, TSV or JSON with name, types and perhaps aliases, or EntityRuler patterns.",
        ),
    ],
    output: Output,
    hierarchy: Hierarchy = None,
    lang: Lang = "en",
    text_field: Annotated[str, typer.Option(help="The field or column with the text.")] = "text",
    dev: Dev = None,
    dev_share: DevShare = None,
    seed: Seed = 0,
    encoding: Encoding = None,
) -> None:
    """Make a training corpus by marking a list of names in raw text."""
    from tqdm import tqdm

    from ..corpus.conversion import blank_pipeline
    from ..corpus.labels import LabelResolver
    from ..corpus.output import DevSplit, format_table, write_corpus
    from ..distant.gazetteer import Gazetteer
    from ..distant.labeller import Labeller
    from ..io.inputs import find_files
    from ..io.pool import rare_garbage_collection
    from ..io.texts import read_texts

    files = find_files([texts])
    split = DevSplit.from_options(output, dev, dev_share, seed)
    nlp = blank_pipeline(lang.lower())
    resolve = LabelResolver(hierarchy, encoding)
    raw = tqdm(read_texts(files, text_field, encoding), unit=" texts", disable=None, leave=False)
    inputs = filter(None, [texts, *files, gazetteer, hierarchy])
    with rare_garbage_collection():
        labeller = Labeller(Gazetteer(gazetteer, resolve, encoding), nlp)
        statistics = write_corpus(labeller(raw), output, split, inputs)
    notes = labeller.notes(statistics.values(), resolve.types)
    print(format_table(statistics), *notes, *resolve.notes(), sep="\n")
