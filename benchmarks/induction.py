"""The cloze test of every induction model, and each domain's top types.

    python benchmarks/induction.py DATA WORK

DATA holds raw/<domain>.jsonl.gz. The parses are kept in WORK, so only the first run is slow.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from spacy_fnet.induction.cloze import POSITIONS, cloze_test
from spacy_fnet.induction.discovery.learning import discover, fit_type_system
from spacy_fnet.induction.parsing.grammar import Grammar
from spacy_fnet.induction.parsing.shards import (
    FOLDS,
    ParsedCorpus,
    load_parser,
    parse_texts,
    read_documents,
)
from spacy_fnet.induction.settings import BASELINE, CONTEXT_MODEL, MODELS, InductionSettings
from spacy_fnet.io.pool import process_map

TEST_FOLDS, DEV_FOLDS = frozenset({0, 1}), frozenset({2})
PARSER = "en_core_web_sm"


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description, allow_abbrev=False)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--domains", nargs="+", default=["football", "finance", "law"])
    parser.add_argument("--dev", action="store_true", help="score the dev documents, for tuning")
    return parser


def domains(arguments):
    nlp = load_parser(PARSER)
    for domain in arguments.domains:
        texts = read_documents([arguments.data / "raw" / f"{domain}.jsonl.gz"])
        yield domain, parse_texts(texts, nlp, arguments.work / "parses", process_map)


def split(shards, dev):
    held_out = DEV_FOLDS if dev else TEST_FOLDS
    return ParsedCorpus(shards, frozenset(range(FOLDS)) - held_out - TEST_FOLDS), ParsedCorpus(
        shards, held_out
    )


def report(title, results):
    counts = [int((results[BASELINE].positions == side).sum()) for side in range(len(POSITIONS))]
    print(f"\n{title}: {counts[0]:,} subjects, {counts[1]:,} objects\n")
    print("| Model | Subject | Object | Mean | MRR subject | MRR object | p against the baseline |")
    print("|---|---|---|---|---|---|---|")
    for name, result in results.items():
        accuracy = [100 * result.accuracy(side) for side in range(len(POSITIONS))]
        cells = [f"{value:.1f}" for value in (*accuracy, sum(accuracy) / len(accuracy))]
        cells += [f"{result.reciprocal_rank(side):.2f}" for side in range(len(POSITIONS))]
        print(f"| {name} | {' | '.join(cells)} | {result.p_value(results[BASELINE]):.1g} |")


def main():
    arguments = argument_parser(__doc__).parse_args()
    settings = InductionSettings()
    for domain, shards in domains(arguments):
        train, test = split(shards, arguments.dev)
        seen = ParsedCorpus(shards, train.folds | test.folds)
        for protocol, corpus in ("documents held out", train), ("test left in training", seen):
            findings = discover(corpus, Grammar.load("en"), settings)
            systems = {
                name: fit_type_system(findings, replace(settings, model=name)) for name in MODELS
            }
            results = cloze_test(test, findings, systems, settings)
            ours = {name: systems[name] for name in (CONTEXT_MODEL, BASELINE)}
            strict = cloze_test(test, findings, ours, settings, hide_phrase=True)
            results[f"{CONTEXT_MODEL}, whole phrase hidden"] = strict[CONTEXT_MODEL]
            report(f"{domain}, {protocol}", results)
        print(f"\nTop types of {domain}: {', '.join(findings.vocabulary.types[:30])}", flush=True)


if __name__ == "__main__":
    main()
