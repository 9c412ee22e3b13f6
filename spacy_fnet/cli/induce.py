import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..errors import UserError
from ..induction.settings import MODELS, Settings

SHOWN = 30


def induce(
    texts: Annotated[Path, Argument(help="Raw text: a file, a folder or a quoted pattern.")],
    output_dir: Annotated[Path, Argument(help="Where the pipeline, tables and page are saved.")],
    parser: Annotated[str, Option(help="A spaCy pipeline with a parser.")] = "en_core_web_sm",
    patterns: Annotated[Path | None, Option(help="Extraction patterns of your own.")] = None,
    model: Annotated[str, Option(help=f"One of {', '.join(MODELS)}.")] = Settings.model,
    max_types: Annotated[int, Option(min=2, max=1000, help="Types kept.")] = Settings.max_types,
    min_names: Annotated[
        int | None,
        Option(min=1, help="Names that a type must describe. Default: scales with the text."),
    ] = None,
    min_count: Annotated[
        int, Option(min=1, help="Times that a type must describe a name. The paper's is 11.")
    ] = Settings.min_count,
    sentences: Annotated[
        bool, Option("--sentences", help="Also save sentences for `label` to make a corpus from.")
    ] = False,
    text_field: Annotated[str, Option(help="The field or column that holds the text.")] = "text",
    cache: Annotated[
        Path | None, Option(help="Where parses are kept. Default: OUTPUT_DIR-parses.")
    ] = None,
    workers: Annotated[
        int | None, Option("--workers", "-n", min=1, help="Processes. Default: one a core.")
    ] = None,
) -> None:
    """Learn a domain's own entity types from unlabelled text."""
    from ..induction.output import check_replaceable, output_folder

    if model.lower() not in MODELS:
        raise UserError(f"There is no model {model!r}. Choose from {', '.join(MODELS)}.")
    # The parses hold all of the text, so they stay out of the pipeline, which gets shared.
    cache = cache or Path(f"{os.path.abspath(output_dir)}-parses")
    for inner, outer in ((output_dir, texts), (cache, texts), (cache, output_dir)):
        if inner.resolve().is_relative_to(outer.resolve()):
            raise UserError(f"It must lie outside {outer}. Name another folder.", inner)
    check_replaceable(output_dir)

    from ..induction.corpus import Corpus
    from ..induction.grammar import Grammar
    from ..induction.learning import fit, gather
    from ..induction.parsing import load_parser, parse_texts
    from ..induction.sentences import training_sentences
    from ..induction.summary import summarise
    from ..reports.induced import PAGE, top_types_table, write_sentences, write_summary

    settings = Settings(model.lower(), min_names, min_count, max_types)
    nlp = load_parser(parser)
    grammar = Grammar.load(str(nlp.lang), patterns)
    mapper = on_processes(workers)
    shards = parse_texts(read_documents(texts, text_field), nlp, cache, mapper)
    corpus = Corpus(shards, mapper=mapper)
    evidence = gather(corpus, grammar, settings)
    system = fit(evidence, settings)
    nlp.add_pipe("induced_types").system = system  # type: ignore[attr-defined]
    summary = summarise(evidence)
    with output_folder(output_dir) as draft:
        nlp.to_disk(draft)
        write_summary(summary, draft)
        if sentences:
            write_sentences(training_sentences(corpus, system), draft)
    typer.echo(top_types_table(summary, SHOWN))
    typer.echo(
        f"\nLearned {len(summary.types)} types and {len(evidence.dictionary):,} names from "
        f"{summary.tokens:,} tokens. See {output_dir / PAGE}.\nThe parses are kept in {cache}."
    )


def on_processes(count: int | None = None) -> Callable[[Any, Iterable[Any]], Iterator[Any]]:
    """Like `map`."""
    from ..io.pool import run_local, usable_cores

    return lambda function, items: run_local(function, iter(items), count or usable_cores())


def read_documents(texts: Path, text_field: str = "text") -> Iterator[str]:
    from ..induction.parsing import MAX_DOCUMENT
    from ..io.texts import read_texts, split_text

    for text in read_texts([texts], text_field):
        yield from (piece for _, piece in split_text(text, MAX_DOCUMENT))
