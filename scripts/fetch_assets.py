"""Download the assets of project.yml that one corpus needs, and check their SHA-256.

`spacy project assets` fetches every corpus, and can check only MD5, which the hub doesn't publish.
"""

import sys
from hashlib import file_digest
from http.client import HTTPException
from pathlib import Path
from shutil import copyfileobj
from urllib.request import urlopen

import srsly

from spacy_fnet.io.outputs import atomic_output

TIMEOUT = 60


def fetch_assets(folder: Path, prefix: str) -> None:
    for asset in srsly.read_yaml("project.yml")["assets"]:
        path = Path(asset["dest"])
        if path.parent != folder or not path.name.startswith(prefix) or "url" not in asset:
            continue
        if not path.exists():
            download(asset["url"], path)
        if "sha256" in asset:
            with path.open("rb") as file:
                if file_digest(file, "sha256").hexdigest() != asset["sha256"]:
                    sys.exit(
                        f"Error: {path} has the wrong checksum. Delete it, and run this again."
                    )


def download(url: str, path: Path) -> None:
    print(f"Downloading {path}.", flush=True)
    try:
        with (
            urlopen(url, timeout=TIMEOUT) as response,
            atomic_output(path) as draft,
            draft.open("wb") as file,
        ):
            copyfileobj(response, file)
            if response.length:  # A dropped connection raises nothing.
                raise HTTPException("the connection ended early")
    except (OSError, HTTPException) as error:
        sys.exit(f"Error: could not download {url} ({error}). Try again, or save it as {path}.")
