"""The project's commands as Windows splits them, its downloads, and the benchmarks' saved runs."""

import shlex
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module
from pathlib import Path

import pytest
import srsly
from weasel.util import load_project_config

ROOT = Path(__file__).parents[2]
CONTENT = b"Ada\tperson\n"


@pytest.fixture
def script(shell, monkeypatch):
    for folder in ("scripts", "benchmarks"):
        monkeypatch.syspath_prepend(ROOT / folder)
    return import_module


@pytest.mark.parametrize("overrides", ["", "system.seed=1 paths.hierarchy=C:/my types.txt"])
def test_commands_get_the_same_arguments_on_windows(script, overrides):
    values = {"corpus": "C:/my data - Copy", "texts": "my texts", "data": "all data"}
    values["overrides"] = overrides
    project = load_project_config(Path(), overrides={f"vars.{k}": v for k, v in values.items()})
    arguments = []
    for line in (line for command in project["commands"] for line in command["script"]):
        words = shlex.split(line, posix=False)
        assert words == shlex.split(line)
        arguments += script("run").join_groups(words) if "scripts/run.py" in words else words
    assert set(values.values()) <= set(arguments)
    assert arguments[-4:] == ["-m", "recipe", "all data", "training/bundle"]


@pytest.mark.parametrize("path", ["my types.txt", "'my types.txt'"])
def test_an_override_may_hold_spaces(script, path):
    read = script("prepare_corpus").read_overrides
    assert read(f"paths.hierarchy={path} system.seed=1") == {
        "paths.hierarchy": "my types.txt",
        "system.seed": 1,
    }
    with pytest.raises(SystemExit, match="'seed 1' is not an override"):
        read("seed 1")


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", str(len(CONTENT) + (self.path == "/cut")))
        self.end_headers()
        self.wfile.write(CONTENT)


@pytest.fixture
def fetch(script):
    def run(name, checksum=CONTENT, online=True):
        url = f"http://127.0.0.1:{server.server_port}/{name}"
        asset = {"dest": "data/en_train.txt", "url": url, "sha256": sha256(checksum).hexdigest()}
        srsly.write_yaml("project.yml", {"assets": [asset, asset | {"dest": "data/de_train.txt"}]})
        if online:
            threading.Thread(target=server.handle_request, daemon=True).start()
        else:
            server.server_close()
        script("fetch_assets").fetch_assets(Path("data"), "en_")

    with HTTPServer(("127.0.0.1", 0), Files) as server:
        yield run


def test_a_corpus_is_downloaded_once_and_always_checked(fetch):
    fetch("whole")
    assert {path.name: path.read_bytes() for path in Path("data").iterdir()} == {
        "en_train.txt": CONTENT
    }
    fetch("whole", online=False)
    with pytest.raises(SystemExit, match="en_train.txt has the wrong checksum"):
        fetch("whole", b"other", online=False)


@pytest.mark.parametrize(("name", "online"), [("whole", False), ("gone", True), ("cut", True)])
def test_a_failed_download_is_one_line_and_leaves_nothing(fetch, name, online):
    with pytest.raises(SystemExit, match=r"\AError: could not download .* save it as data.*\Z"):
        fetch(name, online=online)
    assert not list(Path().glob("data/*"))


def test_a_benchmark_trains_again_when_its_data_or_settings_change(script, monkeypatch):
    common, runs, data = script("common"), [], Path("train.spacy")
    monkeypatch.setattr(common, "RUNS", Path())
    monkeypatch.setattr(common, "run", lambda *arguments: runs.append(arguments))
    Path("model").mkdir()
    counts = []
    for content, seed in [("a", 0), ("a", 0), ("b", 0), ("b", 1), ("b", 0)]:
        data.write_text(content)
        common.train("model", "fast.cfg", data, data, {"system.seed": seed})
        counts.append(len(runs))
    assert counts == [1, 1, 2, 3, 4]
