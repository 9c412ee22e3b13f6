"""Hide the phrase that describes a name in a held-out document, and predict its noun.

    python benchmarks/induction_hidden.py DATA WORK [--train configs/transfer.cfg]

With --train, each domain also goes through `label` and `spacy train`, which gets any other options.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import spacy
from induction import argument_parser, domains, split
from spacy.tokens import Doc

from spacy_fnet.induction.discovery.learning import discover, fit_type_system
from spacy_fnet.induction.discovery.sentences import descriptions, training_sentences
from spacy_fnet.induction.discovery.summary import summarise
from spacy_fnet.induction.parsing.analysis import DocAnalysis
from spacy_fnet.induction.parsing.grammar import Grammar
from spacy_fnet.induction.settings import InductionSettings
from spacy_fnet.reports.induced import write_sentences, write_summary


def without_tokens(parse, removed, vocab):
    """A Doc of the other tokens, with the tree closed over the gaps, and their new indices."""
    kept = [token for token in range(len(parse)) if token not in removed]
    index = {token: new for new, token in enumerate(kept)}
    heads, deps = [], []
    for token in kept:
        top = token
        while parse.heads[top] in removed and parse.heads[top] != top:
            top = parse.heads[top]
        heads.append(index.get(parse.heads[top], index[token]))
        deps.append(parse.deps[top])
    tags = ["O"] * len(kept)
    for start, end, label in parse.ents:
        for order, token in enumerate(i for i in range(start, end) if i in index):
            tags[index[token]] = f"{'I' if order else 'B'}-{label}"
    columns = {"words": parse.words, "lemmas": parse.lemmas, "pos": parse.pos}
    values = {name: [column[token] for token in kept] for name, column in columns.items()}
    spaces = [bool(parse.spaces[token]) or token + 1 in removed for token in kept]
    return Doc(vocab, spaces=spaces, heads=heads, deps=deps, ents=tags, **values), index


def hidden_modifiers(parses, findings, vocab):
    """Each document without what describes its unknown names, and those names with their types."""
    for parse in parses:
        analysis = DocAnalysis(parse, findings.grammar, findings.vocabulary)
        targets = [e for e in analysis.entities if e.modifiers and e.key not in findings.dictionary]
        removed = descriptions(analysis, targets)
        if not targets:
            continue
        doc, index = without_tokens(parse, removed, vocab)
        ent_at = {token.i: ent for ent in doc.ents for token in ent}
        cases = []
        for entity in targets:
            roots = [index[name.root] for name in entity.mentions if name.root in index]
            if roots:
                cases.append((ent_at[roots[0]], next(iter(entity.modifiers)).type, entity.coarse))
        yield doc, cases


def baseline_guesses(findings):
    """The commonest type of the dictionary's names, for each of the recogniser's labels."""
    counts = Counter()
    for (key, coarse), _ in findings.names.documents.items():
        counts.update((coarse, type_) for type_ in findings.dictionary.get(key, ()))
    return dict(pair for pair, _ in reversed(counts.most_common()))


def train_fine_types(corpus, findings, system, folder, config, overrides):
    """The workflow of docs/induction.md, on the training documents alone."""
    folder.mkdir(parents=True, exist_ok=True)
    write_summary(summarise(findings), folder)
    write_sentences(training_sentences(corpus, system), folder)
    label = ["spacy_fnet", "label", "sentences.jsonl", "gazetteer.csv", "train.spacy"]
    train = ["spacy", "train", config.resolve(), "-o", "model", "--paths.train", "train.spacy"]
    for command in (
        [*label, "--dev", "dev.spacy"],
        [*train, "--paths.dev", "dev.spacy", *overrides],
    ):
        subprocess.run([sys.executable, "-m", *command], cwd=folder, check=True, stdout=sys.stderr)
    return spacy.load(folder / "model" / "model-best").get_pipe("fine_types")


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--train", type=Path, help="a training config for fine_types")
    arguments, overrides = parser.parse_known_args()
    for domain, shards in domains(arguments):
        train, test = split(shards, arguments.dev)
        findings = discover(train, Grammar.load("en"), InductionSettings())
        nlp = spacy.blank("en")
        induced = nlp.add_pipe("induced_types")
        induced.system = fit_type_system(findings, InductionSettings())
        fine = None
        if arguments.train:
            folder = arguments.work / f"{domain}-{'dev' if arguments.dev else 'test'}"
            fine = train_fine_types(
                train, findings, induced.system, folder, arguments.train, overrides
            )
        by_label = baseline_guesses(findings)
        types, paths = findings.vocabulary.types, findings.vocabulary.paths
        right, answers = Counter(), Counter()
        for doc, cases in hidden_modifiers(test, findings, nlp.vocab):
            induced(doc)
            if fine:
                fine(doc)
            for ent, answer, coarse in cases:
                answers[answer] += 1
                right["most frequent for the NER label"] += answer == by_label.get(coarse)
                right["induced_types"] += ent._.induced_type == types[answer]
                if fine:
                    right["fine_types"] += ent._.fine_type == paths[answer]
        total = answers.total()
        known = Counter(type_ for entry in findings.dictionary.values() for type_ in entry)
        right["most frequent in training"] = answers[known.most_common(1)[0][0]]
        right["most frequent in the test itself"] = max(answers.values())
        scores = ", ".join(f"{name} {100 * count / total:.1f}" for name, count in right.items())
        print(f"{domain}, {total:,} names: {scores}", flush=True)


if __name__ == "__main__":
    main()
