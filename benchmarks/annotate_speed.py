"""`annotate` against a bare `nlp.pipe` loop, on two cores against one, and on Ray against local.

    python benchmarks/annotate_speed.py TEXTS [--pipeline P] [--words N]

Every figure is wall-clock time of a whole process, so run it on an idle machine.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from spacy_fnet.io.texts import read_texts

BARE_LOOP = """
import json, sys, torch
from spacy_fnet.pipeline.loading import load_pipeline

torch.set_num_threads(1)
nlp = load_pipeline(sys.argv[2] or None)
for doc in nlp.pipe(json.loads(line)["text"] for line in open(sys.argv[1])):
    pass
"""


def write_input(texts: list[Path], words: int, path: Path) -> int:
    written = 0
    with path.open("w") as file:
        for number, text in enumerate(read_texts(texts)):
            print(json.dumps({"id": number, "text": text}), file=file)
            written += len(text.split())
            if written >= words:
                break
    return written


def time_annotate(source: Path, output: Path, options: list[str]) -> tuple[float, float]:
    """Seconds in all, and from the first finished batch until the last."""
    command = [sys.executable, "-m", "spacy_fnet", "annotate", source, "-o", output, *options]
    parts = output.with_name(f".{output.name}.parts") / "0"
    start, changes = time.time(), []
    process = subprocess.Popen(command)
    while process.poll() is None:
        time.sleep(0.05)
        try:
            changes.append(parts.stat().st_mtime)
        except FileNotFoundError:
            continue
    if process.returncode:
        sys.exit("annotate failed.")
    return time.time() - start, changes[-1] - changes[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, nargs="+", help="raw text, in files or folders")
    parser.add_argument("--pipeline", default="")
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--no-ray", action="store_true")
    args = parser.parse_args()
    runs = {"one core": ["-n", "1"], "two cores": ["-n", "2"], "Ray": ["-n", "2", "--ray"]}
    if args.no_ray:
        del runs["Ray"]
    pipeline = ["--pipeline", args.pipeline] if args.pipeline else []

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "input.jsonl")
        words = write_input(args.texts, args.words, source)
        start = time.time()
        subprocess.run([sys.executable, "-c", BARE_LOOP, source, args.pipeline], check=True)
        bare = time.time() - start
        whole, working = {}, {}
        for name, options in runs.items():
            output = Path(folder, f"{name}.jsonl")
            whole[name], working[name] = time_annotate(source, output, options + pipeline)
            if output.read_bytes() != Path(folder, "one core.jsonl").read_bytes():
                sys.exit(f"The output of {name!r} differs from that of one core.")

    print(f"\n{words:,} words; the outputs are identical\n")
    print("| Run | Seconds | After start-up | Words a second after start-up |\n|---|---|---|---|")
    print(f"| bare loop | {bare:.1f} | | |")
    for name in runs:
        print(
            f"| {name} | {whole[name]:.1f} | {working[name]:.1f} | {words / working[name]:,.0f} |"
        )
    print(f"\nOne core against the bare loop: {bare / whole['one core']:.2f}x")
    print(
        f"Two cores against one: {whole['one core'] / whole['two cores']:.2f}x, "
        f"after start-up {working['one core'] / working['two cores']:.2f}x"
    )
    if "Ray" in runs:
        print(f"Ray against local, after start-up: {working['two cores'] / working['Ray']:.2f}x")


if __name__ == "__main__":
    main()
