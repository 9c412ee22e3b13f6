from pathlib import Path
from typing import Annotated

import typer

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
    input: Annotated[Path, typer.Argument(metavar="INPUT", help="A typed corpus, plain or .gz.")],
    output: Output,
    format: Annotated[
        str | None,
        typer.Option(
            help="afet, conll, fewnerd, inline, openentity, parquet, prodigy or shimaoka. "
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
) -> None:
    """Turn a typed corpus into a DocBin for `spacy train`."""
    from tqdm import tqdm

    from ..corpus.conversion import Converter
    from ..corpus.formats import READERS, format_named
    from ..corpus.formats.detect import detect_format
    from ..corpus.labels import LabelResolver
    from ..corpus.output import DevSplit, write_corpus
    from ..corpus.statistics import format_table

    name = format_named(format) if format else detect_format(input)
    converter = Converter(LabelResolver(hierarchy), lang.lower(), partial)
    records = tqdm(READERS[name](input), unit=" docs", disable=None, leave=False)
    split = DevSplit.from_options(output, dev, dev_share, seed)
    inputs = filter(None, [input, hierarchy])
    statistics = write_corpus(converter(records, input), output, split, inputs)
    print(f"Read {input} as {name}.", format_table(statistics), sep="\n")
    print(*converter.notes() or ["Dropped nothing."], sep="\n")
