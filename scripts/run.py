"""Run Python with the words between [[ and ]] joined into one argument.

project.yml needs this for values with spaces, because on Windows weasel passes quotes on as text.
"""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from itertools import takewhile


def join_groups(arguments: Iterable[str]) -> Iterator[str]:
    words = iter(arguments)
    for word in words:
        yield " ".join(takewhile(lambda each: each != "]]", words)) if word == "[[" else word


if __name__ == "__main__":
    sys.exit(subprocess.run([sys.executable, *join_groups(sys.argv[1:])]).returncode)
