from pathlib import Path
from typing import Annotated

import typer

from .convert import Dev, DevShare, Hierarchy, Lang, Output, Seed


def label(
    texts: Annotated[
        Path, typer.Argument(metavar="TEXTS", help="Raw text: a file, folder or quoted pattern.")
    ],
    gazetteer: Annotated[
        Path,
        typer.Argument(
            metavar="GAZETTEER", help="CSV, TSV or JSON Lines with name, types and perhaps aliases."
        ),
    ],
    output: Output,
    hierarchy: Hierarchy = None,
    lang: Lang = "en",
    text_field: Annotated[str, typer.Option(help="The field or column with the text.")] = "text",
    dev: Dev = None,
    dev_share: DevShare = None,
    seed: Seed = 0,
) -> None:
    """Make a training corpus by marking a list of names in raw text."""
    from tqdm import tqdm

    from ..corpus.labels import LabelResolver
    from ..corpus.languages import blank_pipeline
    from ..corpus.output import DevSplit, write_corpus
    from ..corpus.statistics import format_table
    from ..distant.gazetteer import Gazetteer
    from ..distant.labeller import Labeller
    from ..io.inputs import find_files
    from ..io.pool import rare_garbage_collection
    from ..io.texts import read_texts

    files = find_files([texts])
    split = DevSplit.from_options(output, dev, dev_share, seed)
    nlp = blank_pipeline(lang.lower())
    resolve = LabelResolver(hierarchy)
    raw = tqdm(read_texts(files, text_field), unit=" texts", disable=None, leave=False)
    inputs = filter(None, [texts, *files, gazetteer, hierarchy])
    with rare_garbage_collection():
        labeller = Labeller(Gazetteer(gazetteer, resolve), nlp)
        statistics = write_corpus(labeller(raw), output, split, inputs)
    notes = labeller.notes(statistics.values(), resolve.types)
    print(format_table(statistics), *notes, *resolve.notes(), sep="\n")
