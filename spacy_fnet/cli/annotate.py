"""`spacy-fnet annotate`: type the entities in raw text."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UserError
from .options import Encoding

SOME_REJECTED = 3

InputFormat = StrEnum("InputFormat", ["text", "jsonl", "csv", "parquet", "spacy"])
Unit = StrEnum("Unit", ["line", "paragraph", "file"])


def annotate(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="INPUT",
            help="Text, JSON Lines, CSV, Parquet or .spacy files, compressed or not; folders; "
            "quoted patterns. Standard input if none.",
        ),
    ] = None,
    pipeline: Annotated[
        str | None,
        typer.Option(
            "--pipeline", "-p", help="A pipeline's name or folder. Default: the bundled one."
        ),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            help="A .jsonl, .parquet, .csv, .spacy or .html file, or FOLDER/ for shards. "
            "Default: standard output.",
        ),
    ] = None,
    output_format: Annotated[
        str | None,
        typer.Option(help="The format of shards or standard output, such as parquet or jsonl.gz."),
    ] = None,
    input_format: Annotated[
        InputFormat | None,
        typer.Option(case_sensitive=False, help="For input whose extension doesn't tell."),
    ] = None,
    text_field: Annotated[str, typer.Option(help="The field or column with the text.")] = "text",
    encoding: Encoding = None,
    unit: Annotated[
        Unit | None,
        typer.Option(
            case_sensitive=False,
            help="One record of plain text. Default: a line or, in wrapped prose, a paragraph.",
        ),
    ] = None,
    mentions_field: Annotated[
        str | None,
        typer.Option(help="The field with a record's own mentions, if not ents or spans."),
    ] = None,
    find_mentions: Annotated[
        bool, typer.Option("--find-mentions", help="Ignore the mentions that records carry.")
    ] = False,
    names: Annotated[
        Path | None,
        typer.Option(exists=True, help="A list of names and types, which overrules the model."),
    ] = None,
    scheme: Annotated[
        str | None,
        typer.Option(help="Other labels: fewnerd, ontonotes, conll, schema.org or a file."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option("--workers", "-n", min=1, help="Processes. Default: one a core.")
    ] = None,
    ray: Annotated[bool, typer.Option("--ray", help="Run on Ray Data, on this machine.")] = False,
    ray_address: Annotated[
        str | None, typer.Option(help="Run on the Ray cluster at this address, or `auto`.")
    ] = None,
    shard_size: Annotated[
        float, typer.Option(min=0.001, help="Megabytes in a shard, before compression.")
    ] = 128,
) -> None:
    """Type the entities in raw text.

    A job with --output that was stopped resumes when it is run again. Bad records are set aside
    in OUTPUT.rejected, and the exit status is then 3.
    """
    from ..annotate.destination import Destination
    from ..annotate.formats import load_format
    from ..annotate.mentions import JobSettings
    from ..io.inputs import STANDARD_INPUT, find_files
    from ..io.outputs import pipeline_files
    from ..io.pool import rare_garbage_collection
    from ..io.texts import ReadOptions

    files = find_files(inputs or [STANDARD_INPUT], input_format)
    on_ray = ray or ray_address is not None
    destination = Destination(output, output_format and output_format.lstrip(".").lower(), on_ray)
    lists = [Path(own) for own in (names, scheme) if own and Path(own).exists()]
    destination.check([*(inputs or ()), *files, *pipeline_files(pipeline), *lists])
    if on_ray and (destination.is_stream or not all(file.is_file() for file in files)):
        raise UserError("Ray works from files to files. Name the input, and give --output.")
    if find_mentions and mentions_field:
        raise UserError("Give either --find-mentions or --mentions-field, not both.")
    # Ray's workers have another current folder.
    pipeline, listed, scheme = (
        str(Path(own).resolve()) if own and Path(own).exists() else own
        for own in (pipeline, str(names) if names else None, scheme)
    )

    # Only now, so that a mistake in the arguments doesn't wait for torch to load.
    with rare_garbage_collection():
        from ..annotate.job import Job
        from ..annotate.worker import Worker

        load_format(destination.format)
        settings = (destination.format, mentions_field, find_mentions, listed, scheme)
        worker = Worker(JobSettings(pipeline, *settings))
    options = ReadOptions(text_field, input_format, unit, encoding, Path.cwd())
    job = Job(files, options, worker, destination, workers, on_ray, ray_address, shard_size * 1e6)
    tally = job.run()

    if not destination.is_stream:
        resumed = f" ({tally.resumed:,} from an earlier run)" if tally.resumed else ""
        summary = f"Wrote {tally.records:,} records{resumed} with {tally.mentions:,} mentions"
        print(f"{summary} to {output}.", file=sys.stderr)
    elif destination.format == "table" and not tally.mentions:
        print("No entities found.", file=sys.stderr)
    if tally.rejected:
        place = "" if destination.is_stream else f" in {destination.rejected_file}"
        print(f"Set aside {tally.rejected:,} bad record(s){place}.", file=sys.stderr)
        raise typer.Exit(SOME_REJECTED)
