"""`spacy-fnet evaluate`: scores and error analysis."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UserError
from ..io.outputs import atomic_output, check_outputs, pipeline_files


def evaluate(
    pipeline: Annotated[str, typer.Argument(help="A pipeline's folder or package, or `bundled`.")],
    data: Annotated[Path, typer.Argument(help="A typed corpus, as `convert` writes it.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the scores to this JSON file.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Write a report to this HTML file.")] = None,
    train: Annotated[
        Path | None, typer.Option(help="The training corpus, to score seen and unseen names apart.")
    ] = None,
    per_type: Annotated[bool, typer.Option("--per-type", help="Print each type's scores.")] = False,
) -> None:
    """Score a pipeline on a typed corpus, and analyse its errors."""
    check_outputs([output, html], [data, train, *pipeline_files(pipeline)])
    for path in filter(None, (output, html)):
        if path.suffix == ".spacy":
            raise UserError("This is the name of a corpus. End it in .json or .html.", path)

    from spacy.vocab import Vocab

    from ..annotations import gold_mentions
    from ..corpus.examples import create_corpus
    from ..io.shards import read_docs
    from ..pipeline.loading import load_pipeline
    from ..reports.analysis import name_key
    from ..reports.evaluation import as_page, as_text, evaluate_pipeline

    nlp = load_pipeline(pipeline)
    names = None
    if train:
        names = {
            name_key(doc[start:end].text)
            for doc in read_docs(train, Vocab())
            for start, end in gold_mentions(doc)
        }
        if not names:
            raise UserError("This corpus has no typed mention, so no name would be seen.", train)
    evaluation = evaluate_pipeline(nlp, create_corpus(data)(nlp), names)
    # The files come first: a closed pipe or a console that can't show a name must not lose them.
    if output:
        _write(output, json.dumps(evaluation.metrics, indent=2, ensure_ascii=False) + "\n")
    if html:
        _write(html, as_page(evaluation, pipeline, str(data)))
    print(as_text(evaluation.metrics, per_type))
    for path in filter(None, (output, html)):
        print(f"Wrote {path}.")


def _write(path: Path, content: str) -> None:
    with atomic_output(path) as draft:
        draft.write_text(content, encoding="utf-8", errors="replace")
