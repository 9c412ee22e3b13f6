"""`spacy-fnet induce`: learn entity types from raw text."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..errors import UserError
from ..induction.settings import MODELS, InductionSettings
from .options import Encoding

SHOWN = 30
MANIFEST = ".checksums.json"


def induce(
    texts: Annotated[Path, Argument(help="Raw text: a file, a folder or a quoted pattern.")],
    output_dir: Annotated[Path, Argument(help="Where the pipeline, tables and page are saved.")],
    parser: Annotated[str, Option(help="A spaCy pipeline with a parser.")] = "en_core_web_sm",
    patterns: Annotated[Path | None, Option(help="Extraction patterns of your own.")] = None,
    model: Annotated[str, Option(help=f"One of {', '.join(MODELS)}.")] = InductionSettings.model,
    max_types: Annotated[
        int, Option(min=2, max=1000, help="Types kept.")
    ] = InductionSettings.max_types,
    min_names: Annotated[
        int | None,
        Option(min=1, help="Names that a type must describe. Default: scales with the text."),
    ] = None,
    min_count: Annotated[
        int, Option(min=1, help="Times that a type must describe a name. The paper's is 11.")
    ] = InductionSettings.min_count,
    sentences: Annotated[
        bool, Option("--sentences", help="Also save sentences for `label` to make a corpus from.")
    ] = False,
    text_field: Annotated[str, Option(help="The field or column that holds the text.")] = "text",
    encoding: Encoding = None,
    cache: Annotated[
        Path | None, Option(help="Where parses are kept. Default: OUTPUT_DIR-parses.")
    ] = None,
    workers: Annotated[
        int | None, Option("--workers", "-n", min=1, help="Processes. Default: one a core.")
    ] = None,
) -> None:
    """Learn a domain's own entity types from unlabelled text."""
    from ..io.inputs import find_files
    from ..io.outputs import atomic_output, check_apart
    from ..io.pool import process_map

    if model.lower() not in MODELS:
        raise UserError(f"There is no model {model!r}. Choose from {', '.join(MODELS)}.")
    # The parses hold all of the text, so they stay out of the pipeline, which gets shared.
    cache = cache or Path(f"{os.path.abspath(output_dir)}-parses")
    files = find_files([texts])
    check_apart([output_dir, cache], [texts, *files, patterns])
    if output_dir.is_file():
        raise UserError("This is a file. Name a folder for the output.", output_dir)

    from ..induction.discovery.learning import discover, fit_type_system
    from ..induction.discovery.sentences import training_sentences
    from ..induction.discovery.summary import summarise
    from ..induction.parsing.grammar import Grammar
    from ..induction.parsing.shards import (
        ParsedCorpus,
        dependency_labels,
        load_parser,
        parse_texts,
        read_documents,
    )
    from ..reports.induced import PAGE, top_types_table, write_sentences, write_summary

    settings = InductionSettings(model.lower(), min_names, min_count, max_types)
    with atomic_output(output_dir, MANIFEST) as draft:
        nlp = load_parser(parser)
        grammar = Grammar.load(str(nlp.lang), patterns)
        labels = dependency_labels(nlp)
        if labels and (unknown := grammar.unknown_labels(labels, patterns)):
            typer.echo(f"These labels of the patterns are not the parser's: {unknown}.", err=True)
        mapper = partial(process_map, processes=workers)
        shards = parse_texts(read_documents(files, text_field, encoding), nlp, cache, mapper)
        corpus = ParsedCorpus(shards, mapper=mapper)
        findings = discover(corpus, grammar, settings)
        system = fit_type_system(findings, settings)
        nlp.add_pipe("induced_types").system = system  # type: ignore[attr-defined]
        summary = summarise(findings)
        nlp.to_disk(draft)
        write_summary(summary, draft)
        if sentences:
            write_sentences(training_sentences(corpus, system), draft)
    typer.echo(top_types_table(summary, SHOWN))
    typer.echo(
        f"\nLearned {len(summary.types):,} types and {summary.names:,} names from "
        f"{summary.tokens:,} tokens. The gazetteer lists {len(summary.gazetteer):,} of the names.\n"
        f"See {output_dir / PAGE}. The parses are kept in {cache}."
    )
