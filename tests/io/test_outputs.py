import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_fnet.errors import UserError
from spacy_fnet.io.outputs import atomic_output, check_outputs
from spacy_fnet.io.parts import cached_parts, resumable_output

MANIFEST = ".test.json"
OUT = Path("out")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_folder(*names, manifest=MANIFEST):
    with atomic_output(OUT, manifest) as draft:
        draft.mkdir()
        for name in names:
            (draft / name).write_text(name)


def listing(folder="."):
    return sorted(os.listdir(folder))


@pytest.mark.parametrize(
    "output, message",
    [
        ("data/in/a.txt", "overwrite the input"),
        ("data/other/../in/a.txt", "overwrite the input"),
        ("hard.txt", "overwrite the input"),
        ("data", "overwrite the input"),
        ("data/in/new/b.txt", "must lie outside the input"),
        ("link/b.txt", "must lie outside the input"),
        ("first/b.txt", "must lie outside the other output"),
    ],
)
def test_an_output_may_not_overlap_an_input(output, message):
    Path("data/in").mkdir(parents=True)
    Path("data/in/a.txt").write_text("a")
    Path("hard.txt").hardlink_to("data/in/a.txt")
    Path("link").symlink_to("data/in")
    inputs = [Path("data/in/a.txt"), Path("data/in"), None]
    check_outputs([Path("first"), Path("data/input.txt"), None], inputs)
    with pytest.raises(UserError, match=message):
        check_outputs([Path("first"), Path(output)], inputs, MANIFEST)


def test_a_folder_is_replaced_but_for_the_systems_files():
    write_folder("a")
    for name in (".DS_Store", "Thumbs.db", ".gitignore"):
        (OUT / name).write_text("kept")
    write_folder("b")
    assert listing(OUT) == [".DS_Store", ".gitignore", MANIFEST, "Thumbs.db", "b"]
    assert listing() == ["out"]


@pytest.mark.parametrize("change", ["edited", "added", "no manifest", "another command's"])
def test_only_what_the_manifest_lists_is_replaced(change):
    write_folder("a", manifest=".other.json" if change == "another command's" else MANIFEST)
    if change == "no manifest":
        (OUT / MANIFEST).unlink()
    elif change != "another command's":
        (OUT / ("a" if change == "edited" else ".env")).write_text("mine")
    before = listing(OUT)
    with pytest.raises(UserError, match="This folder holds"):
        write_folder("b")
    assert listing(OUT) == before


def test_a_read_only_file_is_kept():
    write_folder("a")
    (OUT / "a").chmod(0o444)
    with pytest.raises(UserError, match="a: This is read-only"):
        write_folder("b")
    with pytest.raises(UserError, match="read-only"):
        check_outputs([OUT / "a"], [])


def test_a_full_disk_is_explained_and_costs_nothing():
    OUT.write_text("earlier")
    with pytest.raises(UserError, match="out: .*No space"), atomic_output(OUT) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert OUT.read_text() == "earlier" and listing() == ["out"]


def test_a_second_run_is_turned_away_and_a_killed_one_cleared_up():
    code = """
import pathlib, time
from spacy_fnet.io.parts import resumable_output
with resumable_output(pathlib.Path("out"), None) as (draft, store):
    store.save("first", b"done")
    draft.write_text("half")
    print(flush=True)
    time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as other:
        try:
            other.stdout.readline()
            with pytest.raises(UserError, match="Another run is writing"):
                write_folder("a")
        finally:
            other.kill()
    with resumable_output(OUT, None) as (draft, store):
        assert not draft.exists() and store.find("second") is None
        draft.write_bytes(store.find("first").read_bytes())
    assert OUT.read_text() == "done" and listing() == ["out"]


def test_a_folder_that_a_killed_run_had_moved_aside_comes_back():
    write_folder("a")
    Path(".out.draft").mkdir()
    OUT.rename(".out.draft/old")
    with pytest.raises(KeyboardInterrupt), atomic_output(OUT, MANIFEST):
        raise KeyboardInterrupt
    assert (OUT / "a").read_text() == "a" and listing() == ["out"]


def test_the_work_is_kept_if_the_output_is_refused_at_the_end(capsys):
    with pytest.raises(UserError, match="notes"), resumable_output(OUT, MANIFEST) as (draft, store):
        store.save("first", b"done")
        draft.mkdir()
        OUT.mkdir()
        (OUT / "notes").write_text("mine")
    assert "resume" in capsys.readouterr().err and listing(".out.parts") == ["first"]


def test_a_cache_loses_only_its_unfinished_parts():
    OUT.mkdir()
    for name in ("notes.draft", f".{'0' * 32}.draft"):
        (OUT / name).touch()
    with cached_parts(OUT) as store:
        store.save("first", b"done")
    assert listing(OUT) == ["first", "notes.draft"]


@pytest.mark.parametrize("output", ["gold/a.spacy", "gold/b.spacy"])
def test_distill_writes_nothing_among_its_input(run_cli, tiny_pipeline, output):
    Path("gold").mkdir()
    Path("gold/a.spacy").write_text("gold")
    assert "the input gold" in run_cli("distill", tiny_pipeline, "gold", output).stderr
    assert listing("gold") == ["a.spacy"] and Path("gold/a.spacy").read_text() == "gold"
