from pathlib import Path
from typing import Annotated

import typer

from .options import Encoding

Hierarchy = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="The types, one path a line. Gives bare names their parents."
    ),
]
Lang = Annotated[str, typer.Option(help="The text's language, as spaCy's code.")]
Output = Annotated[Path, typer.Argument(metavar="OUTPUT.spacy", help="The corpus to write.")]
Dev = Annotated[
    Path | None, typer.Option(metavar="DEV.spacy", help="Set a share of the docs aside here.")
]
DevShare = Annotated[
    float | None,
    typer.Option(help="That share, 0.1 by default. With no --dev, it goes to OUTPUT_dev.spacy."),
]
Seed = Annotated[int, typer.Option(help="Decides which docs are set aside.")]


def convert(
    input: Annotated[
        Path, typer.Argument(metavar="INPUT", help="A typed corpus: a file, or a folder of them.")
    ],
    output: Output,
    format: Annotated[
        str | None,
        typer.Option(
            help="Such as conll, prodigy, doccano, labelstudio, brat or webanno. "
            "By default it is recognised from the content."
        ),
    ] = None,
    hierarchy: Hierarchy = None,
    lang: Lang = "en",
    dev: Dev = None,
    dev_share: DevShare = None,
    seed: Seed = 0,
    partial: Annotated[
        bool, typer.Option("--partial", help="The text holds entities that are not marked.")
    ] = False,
    word_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The tokens' column: a name, or from 1.")
    ] = None,
    tag_column: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="The tags' column. Repeat it for nested layers."),
    ] = None,
    tag_names: Annotated[
        str | None,
        typer.Option(metavar="NAMES", help="For numbered tags: O,B-PER,I-PER, or a file of them."),
    ] = None,
    text_field: Annotated[
        str | None, typer.Option(help='The field with the text, if it is not "text".')
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Turn a typed corpus into a DocBin for `spacy train`."""
    from tqdm import tqdm

    from ..corpus.conversion import Converter
    from ..corpus.formats import read_corpus
    from ..corpus.formats.base import CorpusOptions
    from ..corpus.labels import LabelResolver
    from ..corpus.output import DevSplit, format_doc, format_table, write_corpus
    from ..io.pool import rare_garbage_collection

    options = CorpusOptions(encoding, text_field, word_column, tag_column or (), tag_names)
    converter = Converter(LabelResolver(hierarchy, encoding), lang.lower(), partial)
    remarks: list[str] = []
    docs = converter(read_corpus(input, format, options, remarks), input)
    split = DevSplit.from_options(output, dev, dev_share, seed)
    with rare_garbage_collection(), tqdm(docs, unit=" docs", disable=None, leave=False) as counted:
        statistics = write_corpus(counted, output, split, filter(None, [input, hierarchy]))
    assert converter.example is not None
    print(*remarks, format_table(statistics), f"Example: {format_doc(converter.example)}", sep="\n")
    print(*converter.notes() or ["Dropped nothing."], sep="\n")
