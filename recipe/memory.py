"""Builds the name memory: weighs every claim, adds aliases, and packs the result as numbers."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import srsly

from spacy_fnet.models.name_keys import SpanHasher, as_keys, hash_text, plain_name
from spacy_fnet.models.name_table import (
    ABSENT,
    ENTRY_TYPES,
    PROMINENCES,
    UNKNOWN_LEVEL,
    NameTable,
    pack_table,
)
from spacy_fnet.taxonomy.arrays import Ints

from . import name_sources as sources
from .name_sources import Claim
from .passages import bare_title, news_passages, read_records
from .taxonomy import PATH, TREE, under

Weights = dict[str, float]

LEGAL_FORMS = re.compile(
    r"(,? (Inc|Incorporated|Corp|Corporation|Co|Company|Ltd|Limited|PLC|Plc|plc|LLC|L\.?P|AG|SE|"
    r"S\.?A|N\.?V|AB|ASA|A/S|Oyj|S\.p\.A|GmbH|Berhad|Tbk|\(publ\)|&|and)\.?)+$"
)
GENERIC_ENDINGS = re.compile(
    r"( (Holdings?|Group|International|Technologies|Industries|Systems|Enterprises|Brands|"
    r"Pharmaceuticals|Therapeutics|Communications|Financial|Resources|Partners|Bancorp))+$"
)
OPTIONAL_WORDS = {
    PATH["sportsteam"]: re.compile(
        r"^(?:1\. )?(?:A?FC|SC|AC|AS|FK|CD|SV|VfL|VfB) | A?\.?[FS]\.?C\.?$| CF$"
    ),
    PATH["river"]: re.compile("^River | River$"),
}
# The totals at which a name's prominence goes up by one.
PROMINENCE_EDGES = (0.65, 1.5, 3, 7, 20, 70, 250)
MAX_HALVINGS = 5
MAX_ENTRIES = 2**16 - 1
# Names of these types are often written in lower case.
COMMON_NOUNS = frozenset(
    under("disease", "medical", "chemical", "protein", "animal", "plant", "food", "currency")
)
PERSON = PATH["person"]


def name_key(name: str) -> str:
    return plain_name(re.sub(r"^the (?=.)", "", name, flags=re.IGNORECASE))


def keys_of(names: Iterable[str]) -> Ints:
    return as_keys(np.array([hash_text(name_key(name))[0] for name in names], dtype=np.uint64))


def load_table(folder: Path) -> NameTable:
    return NameTable(**np.load(folder / "table.npz"))


class Knowledge:
    """The weight of each type for each name, and the name's weightiest spelling."""

    def __init__(self) -> None:
        self.weights: dict[str, Weights] = defaultdict(dict)
        self.spellings: dict[str, tuple[float, str]] = {}

    def add(self, claims: Iterable[Claim]) -> None:
        for name, path, weight in claims:
            key = name_key(name)
            if len(key) > 1 or weight > 40 and key:
                own = self.weights[key]
                own[path] = own.get(path, 0) + weight
                if weight > self.spellings.get(key, (0,))[0]:
                    self.spellings[key] = weight, name

    def claims(self) -> Iterator[Claim]:
        for key, own in list(self.weights.items()):
            for path, weight in list(own.items()):
                yield Claim(self.spellings[key][1], path, weight)

    def borrow(self, alias: str, name: str, most: float) -> None:
        """Give the alias the name's types, with a total weight of at most `most`."""
        own = dict(self.weights.get(name_key(name), {}))
        scale = min(1, most / sum(own.values())) if own else 0
        self.add(Claim(alias, path, weight * scale) for path, weight in own.items())


def build_memory(data: Path, name_files: list[Path], folder: Path) -> None:
    """Writes the table, each article's type, and names by type for the templates' slots."""
    knowledge, subjects = Knowledge(), {}
    knowledge.add(sources.listed_names(data))
    for title, claims in sources.article_subjects(data):
        knowledge.add(claims)
        subjects[title] = claims[0].path
    texts = list(_texts(data))
    knowledge.add(chain.from_iterable(map(sources.introduced_names, texts)))
    # A name that several files list counts once.
    labelled = sorted(sources.labelled_names(name_files), key=lambda claim: claim.weight)
    knowledge.add({(name_key(claim.name), claim.path): claim for claim in labelled}.values())
    for own in knowledge.weights.values():
        _pass_down(own)

    pools = _pools(knowledge)
    _add_link_texts(knowledge, data)
    for acronym, name in sorted(set(chain.from_iterable(map(sources.defined_acronyms, texts)))):
        knowledge.borrow(acronym, name, 3)
    knowledge.add(list(chain.from_iterable(map(_short_forms, knowledge.claims()))))
    first_names, surnames = _add_personal_names(knowledge)

    folder.mkdir(exist_ok=True)
    np.savez(folder / "table.npz", **_pack(knowledge.weights, texts))  # type: ignore[arg-type]
    srsly.write_json(folder / "subjects.json", subjects)
    srsly.write_json(folder / "pools.json", {**pools, "first": first_names, "last": surnames})


def _texts(data: Path) -> Iterator[str]:
    files = [data / "wikipedia" / f"{part}.jsonl.gz" for part in sources.WIKIPEDIA_PARTS]
    for file in [*files, data / "raw" / "press_releases.jsonl.gz"]:
        yield from (record["text"] for record in read_records(file))
    yield from (passage.text for passage in news_passages(data))


def _pass_down(weights: Weights) -> None:
    """A list that says "person" supports one that says "athlete", up to a point."""
    for parent in sorted(weights, key=len) if len(weights) > 1 else ():
        below = [path for path in weights if path.startswith(f"{parent}/")]
        if total := sum(weights[path] for path in below):
            moved = min(weights[parent], 4 * total)
            weights[parent] -= moved
            for path in below:
                weights[path] *= 1 + moved / total


def _pools(knowledge: Knowledge) -> dict[str, list[tuple[str, float]]]:
    """For each type, the names that mostly or famously have it, with their weights."""
    pools = defaultdict(list)
    for key, own in knowledge.weights.items():
        name, total = knowledge.spellings[key][1], sum(own.values())
        if len(name) < 50 and not re.search(r'[()\[\]{}"|;:/]|^\W', name):
            for path, weight in own.items():
                if weight >= 1 and (weight > 0.6 * total or weight >= 50 and weight > 0.2 * total):
                    pools[path].append((name, round(weight, 1)))
    return pools


def _add_link_texts(knowledge: Knowledge, data: Path) -> None:
    links = Counter(
        (passage.text[mention.start : mention.end], mention.title)
        for passage in news_passages(data)
        for mention in passage.mentions
    )
    for (text, title), count in sorted(links.items()):
        qualifier = re.search(r"\((.*)\)$", title)
        path = sources.type_of_noun(qualifier[1]) if qualifier else ""
        if path and name_key(title) not in knowledge.weights:
            knowledge.add([Claim(bare_title(title), path, 2.0 + count)])
        # A known text is often an adjective or a seat: "Russian" links to Russia, or to its army.
        is_name = text[:1].isupper() and (text.istitle() or text.isupper())
        if is_name and name_key(text) not in knowledge.weights:
            knowledge.borrow(text, title, 1.0 + count)


def _short_forms(claim: Claim) -> Iterator[Claim]:
    name, path, weight = claim
    if path.startswith(PATH["company"]):
        bare = LEGAL_FORMS.sub("", name)
        if bare != name:
            yield Claim(bare, path, weight)
        if (shorter := GENERIC_ENDINGS.sub("", bare)) != bare:
            yield Claim(shorter, path, weight / 2)
        if weight >= 6.5:
            for form in ("Inc", "Corp", "Corporation", "Co", "Ltd", "Plc", "Group", "AG", "SA"):
                yield Claim(f"{bare} {form}", path, min(weight, 20))
    elif path in OPTIONAL_WORDS and (bare := OPTIONAL_WORDS[path].sub("", name)) != name:
        yield Claim(bare, path, weight / 4)
    elif path == PATH["language"] and name.endswith(" language"):
        yield Claim(name.removesuffix(" language"), path, weight / 2)
    elif path == PATH["politicalparty"] and name.endswith(" Party") and weight >= 6:
        yield Claim(name.removesuffix(" Party"), path, weight / 5)
    elif path == PATH["ship"] and re.match("(HMS|USS|SS|RMS|MV) ", name):
        yield Claim(name.partition(" ")[2], path, weight / 5)


def _add_personal_names(knowledge: Knowledge) -> list[list[tuple[str, float]]]:
    """Add first names and surnames, and return each with its number of bearers.

    The more people share a name, the less it says about any one's calling.
    """
    people, claims = [], []
    for key, own in knowledge.weights.items():
        words = knowledge.spellings[key][1].split()
        personal = {path: weight for path, weight in own.items() if path.startswith(PERSON)}
        is_plain = 1 < len(words) < 4 and all(_is_word(words[place]) for place in (0, -1))
        has_surname = is_plain and not personal.keys() & {PATH["character"], PATH["royal"]}
        if has_surname and sum(personal.values()) > 0.7 * sum(own.values()):
            people.append(words)
            famous = {path: weight for path, weight in personal.items() if weight > 5}
            claims += [Claim(words[-1], path, weight / 5) for path, weight in famous.items()]
    firsts, lasts = (Counter(words[place] for words in people) for place in (0, -1))
    for bearers in (firsts, lasts):
        claims += [Claim(name, PERSON, 0.7 * count**0.85) for name, count in bearers.items()]
    for words in people:
        namesakes = 8 * firsts[words[0]] * lasts[words[-1]] / len(people)
        if len(words) == 2 and namesakes > 0.3:
            claims.append(Claim(" ".join(words), PERSON, min(namesakes, 20)))
    knowledge.add(claims)
    return [[(name, count) for name, count in bearers.items()] for bearers in (firsts, lasts)]


def _is_word(word: str) -> bool:
    return len(word) > 1 and word[0].isupper() and word[-1].islower() and word != "The"


def _lower_case_counts(keys: Ints, texts: list[str]) -> Ints:
    """How often each name is written as one to three lower-case words."""
    vocabulary: dict[str, int] = defaultdict(lambda: len(vocabulary))
    words = chain.from_iterable(re.findall(r"\w+|[^\w\s]", text) for text in texts[::3])
    ids = np.fromiter(map(vocabulary.__getitem__, words), dtype=np.int32)
    values, sizes = np.array([hash_text(word) for word in vocabulary], dtype=np.uint64).T
    hasher = SpanHasher(values[ids], sizes[ids])
    is_lower = np.array([word.islower() for word in vocabulary])[ids]
    found, starts = [], np.flatnonzero(is_lower[:-3])
    for extra in range(3):
        starts = starts[is_lower[starts + extra]]
        found.append(hasher.keys(starts, starts + extra))
    ordered = np.sort(np.concatenate(found))
    return ordered.searchsorted(keys, "right") - ordered.searchsorted(keys)


def _pack(weights: dict[str, Weights], texts: list[str]) -> dict[str, np.ndarray]:
    names = sorted(weights, key=lambda name: -sum(weights[name].values()))
    keys = as_keys(np.array([hash_text(name)[0] for name in names], dtype=np.uint64))
    kept, entries = [], []
    for row, (name, lower) in enumerate(zip(names, _lower_case_counts(keys, texts), strict=True)):
        ranked = sorted(weights[name].items(), key=lambda pair: -pair[1])[:ENTRY_TYPES]
        total = sum(weights[name].values())
        # Any common phrase is some film's title.
        if total < 0.25 or (lower > 30 * total and ranked[0][0] not in COMMON_NOUNS):
            continue
        level = sum(total >= edge for edge in PROMINENCE_EDGES) + PROMINENCES * (lower > 1)
        types = [
            (TREE.index[path], round(math.log2(ranked[0][1] / weight)))
            for path, weight in ranked
            if weight * 2 ** (MAX_HALVINGS + 0.5) > ranked[0][1]
        ]
        kept.append(row)
        entries.append((int(level), *types))

    # Where there are too many kinds of entry, the least prominent names lose their last type.
    while (excess := len(counts := Counter(entries)) - MAX_ENTRIES) > 0:
        rare = [entry for entry in reversed(counts) if counts[entry] < 3 and len(entry) > 2]
        cut = set(rare[:excess])
        entries = [entry[:-1] if entry in cut else entry for entry in entries]
    ids = {entry: number for number, entry in enumerate([(UNKNOWN_LEVEL,), *counts])}
    table = []
    for level, *types in ids:  # type: ignore[assignment]
        padded = [*types, *[(0, ABSENT)] * ENTRY_TYPES][:ENTRY_TYPES]
        table.append([*chain.from_iterable(zip(*padded, strict=True)), level])
    return pack_table(keys[kept], np.array([ids[entry] for entry in entries]), np.array(table))
