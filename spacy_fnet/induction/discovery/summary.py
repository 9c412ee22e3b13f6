"""What was learned, for people to read and edit: types, relations and a gazetteer."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ..parsing.analysis import VerbArgument
from ..parsing.names import PERSON
from .learning import Findings, group_counts

# A spelling is listed for a name only where this share of its mentions meant that name.
MIN_SPELLING_SHARE = 0.8
MIN_RELATION_COUNT = 2


@dataclass
class GazetteerRow:
    name: str
    paths: list[str]
    aliases: list[str]


@dataclass
class TypeSummary:
    name: str
    path: str
    names: list[str] = field(default_factory=list)  # the most typical first
    mentions: int = 0
    relations: list[tuple[str, str, str]] = field(default_factory=list)  # likewise


@dataclass
class InductionSummary:
    documents: int
    tokens: int
    names: int  # The gazetteer leaves out those that are ambiguous.
    types: list[TypeSummary]
    relations: Counter[tuple[str, str, str]]
    gazetteer: list[GazetteerRow]


def summarise(findings: Findings) -> InductionSummary:
    vocabulary, dictionary = findings.vocabulary, findings.dictionary
    spellings = group_counts(findings.names.spellings)
    types = [TypeSummary(*pair) for pair in zip(vocabulary.types, vocabulary.paths, strict=True)]
    members = [
        # Described often, as this more than as anything else, and mentioned often.
        (count**2 / sum(entry.values()), spellings[key].total(), key, type_)
        for key, entry in dictionary.items()
        for type_, count in entry.items()
    ]
    for _, mentions, key, type_ in sorted(members, reverse=True):
        types[type_].names.append(_usual_spelling(spellings[key]))
        types[type_].mentions += mentions

    relations = _relations(findings)
    verbs: Counter[str] = Counter()
    for (_, verb, _), count in relations.items():
        verbs[verb] += count
    by_name = {summary.name: summary for summary in types}
    # Rank by count, discounted for chance, and favour rare verbs over "have" and "make".
    for relation in sorted(relations, key=lambda r: (1.5 - relations[r]) / verbs[r[1]] ** 0.4):
        for side in {*relation[::2]} & by_name.keys():
            by_name[side].relations.append(relation)
    gazetteer = _gazetteer(findings, spellings)
    return InductionSummary(
        findings.documents, findings.tokens, len(dictionary), types, relations, gazetteer
    )


def _usual_spelling(spellings: Counter[str]) -> str:
    """The full name, and not in a headline's capitals if it is ever written otherwise."""
    return max(spellings, key=lambda text: (len(text.split()), not text.isupper(), spellings[text]))


def _relations(findings: Findings) -> Counter[tuple[str, str, str]]:
    """Triples with each name replaced by its commonest type: "quarterback throw pass"."""
    types = findings.vocabulary.types
    known = set(types)

    def noun(argument: VerbArgument) -> str:
        if not argument.is_name:
            return argument.text
        entry = findings.dictionary.get(argument.text)
        return types[next(iter(entry))] if entry else ""

    counts: Counter[tuple[str, str, str]] = Counter()
    for (subject, verb, target), count in findings.names.triples.items():
        first, second = noun(subject), noun(target)
        if first and second and (first in known or second in known):
            counts[first, verb, second] += count
    return Counter({relation: n for relation, n in counts.items() if n >= MIN_RELATION_COUNT})


def _gazetteer(findings: Findings, spellings: dict[str, Counter[str]]) -> list[GazetteerRow]:
    uses: Counter[str] = Counter()
    longer_names: dict[str, set[str]] = defaultdict(set)
    for (key, text), count in findings.names.spellings.items():
        uses[text.lower()] += count
        if len(words := key.split()) > 1:
            longer_names[words[0]].add(key)
            longer_names[words[-1]].add(key)
    vocabulary = findings.vocabulary
    entries = []
    for key, entry in findings.dictionary.items():
        most = max(entry.values())
        types = [type_ for type_, count in entry.items() if 2 * count >= most]
        lower_counts: Counter[str] = Counter()
        for text, count in spellings[key].items():
            lower_counts[text.lower()] += count
        is_person = vocabulary.coarse[types[0]] == PERSON
        safe = Counter(
            {
                text: count
                for text, count in spellings[key].items()
                if text
                and lower_counts[text.lower()] >= MIN_SPELLING_SHARE * uses[text.lower()]
                # A bare "Mike" or "Smith" would label every other one.
                and not (is_person and longer_names.get(text.lower(), set()) - {key})
                # Neither a separator of aliases, nor a start that a spreadsheet needs escaped.
                and text[0].isalnum()
                and not set(text) & set(";|")
                and not text.islower()
            }
        )
        if safe:
            name = _usual_spelling(safe)
            paths = [vocabulary.paths[type_] for type_ in types]
            entries.append(GazetteerRow(name, paths, sorted(safe.keys() - {name})))
    return sorted(entries, key=lambda entry: (entry.paths, entry.name))
