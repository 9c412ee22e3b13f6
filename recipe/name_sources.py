"""Claims that a name has a type, from lists, from Wikipedia's openings and from running text."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .passages import bare_title, read_records
from .taxonomy import PATH, read_rows, type_of_noun, type_of_plural

WIKIPEDIA_PARTS = ("core", "simple", "recent", "tail")
# An obscure bearer of a name weighs about 1, and a household name hundreds.
FAME_WEIGHTS = {"1": 7.0, "2": 50.0, "3": 400.0}
LIST_WEIGHTS = {
    "dbpedia_wordnet": 1.0,
    "dbpedia_classes": 2.0,
    "freebase_figer": 1.5,
    "freebase_lists": 0.7,
    "wikidata_lists": 0.6,
    "yago": 1.0,
    "brands": 1.0,
    "medical": 1.0,
    "universities": 3.0,
    "iso": 3.0,
    "films": 1.0,
}
CAPITALISATION = {"Mega Cap": 100.0, "Large Cap": 20.0, "Mid Cap": 6.0, "Small Cap": 3.0}
INDUSTRIES = {
    "Banks|Mortgage Finance": "bank",
    "Insurance|Healthcare Plans": "insurer",
    "Asset Management|Capital Markets": "investor",
    "Airlines": "airline",
    "Auto Manufacturers": "carmaker",
    "Telecom": "telecom",
    "^Energy|Oil & Gas|Utilities - (?!Regulated Water)|Solar": "energy",
    "Biotech|Drug Manu": "pharmaceutical",
    "(?<!REIT - )Retail|Stores|^brands/shop": "retailer",
    "^Technology|Internet Content": "technology",
}
# Under these, a name's own last word ("Hospital", "Festival") says more than the list.
_CATCH_ALLS = (PATH["building"], PATH["event"])
# Many lists repeat these, and credit every singer who was once in a film.
_OVERLISTED = {PATH["film"]: 0.45, PATH["actor"]: 0.6}
_COPULA = re.compile(r" (?:is|was|are|were) (?:an?|the|one of the) ")
_KIND_OF = re.compile(r"^.*?\b(?:species|genus|subspecies|family|type|brand|breed|class) of ")
_PHRASE_END = re.compile(
    r"[;:]|\.(?: |$|\n)| (?:of|in|on|for|from|by|at|who|whose|that|which|with|to|as|near|about|"
    r"best|based|located|built|born|known|written|held|found|made|currently|formerly)\b|"
    r"(?<=[a-z]) [a-z]+(?:ed|ing) (?=by|in|on|as|at|to|for|from|the|an? |[A-Z])"
)
_NAME = r"[A-Z][\w'’-]+(?: (?:[A-Z]\.|(?:(?:de|van|von|of|al|bin) )?[A-Z][\w'’-]+)){1,3}"
_AFTER_NOUN = re.compile(rf"\b((?:[a-z]+ )?[a-z]{{3,}}) ({_NAME})(?![\w'’])")
_ACRONYM = re.compile(r"((?:[A-Z][\w-]+ (?:(?:of|for|and|the|on) )*){2,7})\(([A-Z]{2,7})\)")


class Claim(NamedTuple):
    name: str
    path: str
    weight: float


def labelled_names(files: list[Path]) -> Iterator[Claim]:
    for file in files:
        for kind, fame, names in read_rows(file):
            for name in filter(str.strip, names.split(";")):
                yield Claim(name.strip(), PATH[kind], FAME_WEIGHTS[fame])


def listed_names(data: Path) -> Iterator[Claim]:
    for file in sorted((data / "names").glob("*.tsv.gz")):
        source = file.name.partition(".")[0]
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            next(lines)
            for line in lines:
                name, label, prominence = line.rstrip("\n").split("\t")
                paths = _list_types(source, label)
                weight = _list_weight(source, label, prominence) * _primacy(name)
                name = _usual_form(name)
                for path in paths:
                    if path in _CATCH_ALLS:
                        path = type_of_noun(name) or path
                    yield Claim(name, path, weight * _OVERLISTED.get(path, 1) / len(paths))


def _usual_form(title: str) -> str:
    """Older titles put an event's year last: "Irish general election, 2011"."""
    return re.sub(r"^(.*), (\d{4})$", r"\2 \1", bare_title(title))


def _list_types(source: str, label: str) -> list[str]:
    if source == "companies" or label.startswith("brands/shop"):
        kinds = (kind for pattern, kind in INDUSTRIES.items() if re.search(pattern, label))
        return [PATH[next(kinds, "company")]]
    if label == "music_artists":
        return [PATH["musician"], PATH["band"]]
    if (source, label) == ("medical", "drug"):
        return [PATH["drug"], PATH["chemical"]]
    if label.startswith("wikicat_"):
        paths = [type_of_plural(_PHRASE_END.split(label[8:].replace("_", " "))[0])]
    elif source == "brands" and label.startswith(("operators", "flags")):
        # An operator of schools or parks is seldom one itself.
        paths = [type_of_noun(label)] if re.search("police|library|government|plant", label) else []
    else:
        labels = label.split(",") if source == "freebase_figer" else [label]
        paths = [type_of_noun(own, source) for own in labels]
    return [path for path in paths if path]


def _list_weight(source: str, label: str, prominence: str) -> float:
    if source == "companies":
        return CAPITALISATION.get(prominence, 1.5)
    number = float(prominence or 0)
    if source == "geonames":
        by_population = min(max((number / 5000) ** 0.7, 0.4), 200)
        fixed = {"country": 400.0, "continent": 400.0, "US state": 300.0, "US county": 5.0}
        return fixed.get(label, by_population * (0.05 if label == "city alias" else 1))
    if source == "pantheon":
        return min(max((number / 20_000) ** 0.7, 3), 150)
    if source == "vital_articles":
        return 2 * 2.2**number
    if label == "language":
        return 10.0 if number else 0.3
    if label == "cast member":
        return 0.5 * number**0.8
    return LIST_WEIGHTS[source]


def _primacy(title: str) -> float:
    """Wikipedia gives the bare title to a name's main meaning."""
    return 1.0 if bare_title(title) == title else 0.4


def article_subjects(data: Path) -> Iterator[tuple[str, list[Claim]]]:
    """Each article's title, and what its first sentence says: its main claim comes first."""
    for part in WIKIPEDIA_PARTS:
        for record in read_records(data / "wikipedia" / f"{part}.jsonl.gz"):
            title, opening = record["title"], record["text"][:500]
            if not (paths := _subject_types(title, opening)):
                continue
            weight = (1.5 + min(record["length"] / 2500, 25)) * (1 + (part == "simple"))
            weight *= _primacy(title)
            claims = [
                Claim(_usual_form(title), path, weight * (0.2 if rank else 1))
                for rank, path in enumerate(paths)
            ]
            subject = re.split(r" \(|,| (?:is|was|are|were) ", opening, maxsplit=1)[0]
            aliases = [subject] if subject[:1].isupper() and 0 < subject.count(" ") < 7 else []
            aliases += re.findall(r"^[^().]{8,90} \(([A-Z]{2,7})[);,]", opening)
            aliases = [alias for alias in aliases if alias.removeprefix("The ") != claims[0].name]
            yield title, claims + [Claim(alias, paths[0], weight * 0.4) for alias in aliases]


def _subject_types(title: str, opening: str) -> list[str]:
    if title.startswith(("List of", "Lists of")) or opening.startswith(("A ", "An ")):
        return []
    qualifier = re.search(r" \((.*)\)$", title)
    paths = [type_of_noun(qualifier[1])] if qualifier else []
    for _ in range(2):
        opening = re.sub(r" ?\([^()]*\)", "", opening)
    subject, *rest = _COPULA.split(opening, maxsplit=1)
    words = bare_title(title).lower().split()
    if re.search(r"(election|referendum), \d{4}$", title):
        return [PATH["election"]]
    if rest and len(subject) < 130 and any(word in subject.lower() for word in words):
        kind = _KIND_OF.match(rest[0][:60])
        phrase = _PHRASE_END.split(rest[0][kind.end() if kind else 0 :], maxsplit=1)[0]
        for noun in re.split(r",? and |, ", phrase):
            paths.append(type_of_noun(noun) or (type_of_plural(noun) if kind else ""))
    paths = [path for path in dict.fromkeys(paths) if path]
    specific = [path for path in paths if not any(own.startswith(f"{path}/") for own in paths)]
    # "A Danish singer and actor" has two callings; other nouns after the first mislead.
    return [path for path in specific if path == specific[0] or _are_people(path, specific[0])]


def _are_people(*paths: str) -> bool:
    return all(path.startswith("/person/") for path in paths)


def introduced_names(text: str) -> Iterator[Claim]:
    """Names after a noun, as in "the novelist Ada Quill"."""
    for noun, name in _AFTER_NOUN.findall(text):
        path = type_of_noun(noun)
        if path.startswith(("/person/", "/organization/", "/art/")) and not type_of_noun(name):
            yield Claim(re.sub("['’]s$", "", name), path, 0.7)


def defined_acronyms(text: str) -> Iterator[tuple[str, str]]:
    """Each acronym with its long form, from text such as "World Food Programme (WFP)"."""
    for words, acronym in _ACRONYM.findall(text):
        if (start := f" {words}".find(f" {acronym[0]}")) >= 0:
            yield acronym, words[start:].strip()
