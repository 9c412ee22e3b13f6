"""The pages in a real browser, with markup in a text, a field and a type name."""

import json
import os
import re
import shutil
import subprocess
from html import unescape
from itertools import combinations

import pytest
import spacy
import toy
from spacy.tokens import Span

import spacy_fnet
from spacy_fnet.io.shards import write_docs

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
FLAGS = [
    "--headless",
    "--dump-dom",
    "--no-first-run",
    *(f"--disable-{name}" for name in ("gpu", "quic", "sync", "component-update")),
    "--disable-background-networking",
]
SCRIPT = "<script>document.title='ran'</script>"
TYPE = "/person/\"><script>document.title='ran'<"
TEXT = f"Ada Quill {SCRIPT} <img src=x> spoke."

# Each page is framed without its content security policy, so that escaping alone is on trial.
PROBE = """<body><script>
const pages = %s, seen = {};
for (const [name, html] of Object.entries(pages)) {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.width = 1000;
  const page = frame.contentDocument;
  page.write(html);
  page.close();
  seen[name] = {
    title: page.title,
    active: page.querySelectorAll("script, img, link, [src]").length,
    text: page.body.textContent,
    marks: [...page.querySelectorAll("mark")].filter(mark => mark.offsetWidth > 0).length,
    points: page.querySelectorAll("svg circle").length,
    labels: [...page.querySelectorAll("svg text")].map(label => label.getBoundingClientRect()),
    overflows: page.documentElement.scrollWidth > 1000,
  };
}
document.body.innerHTML = "<pre></pre>";
document.querySelector("pre").textContent = JSON.stringify(seen);
</script>"""

pytestmark = pytest.mark.skipif(not BROWSER, reason="Chromium is not on PATH")


def inspect(pages, folder):
    pages = {name: re.sub("<meta http-equiv.*?>", "", html) for name, html in pages.items()}
    (folder / "probe.html").write_text(PROBE % json.dumps(pages).replace("<", "\\u003c"))
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    profile, address = f"--user-data-dir={folder / 'profile'}", (folder / "probe.html").as_uri()
    dom = subprocess.run(
        [BROWSER, *FLAGS, *as_root, profile, address], capture_output=True, check=True, timeout=300
    ).stdout.decode()
    return json.loads(unescape(re.search("<pre>(.*)</pre>", dom, re.DOTALL)[1]))


def test_markup_stays_text_on_every_page(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    training = {TEXT: {"Ada Quill": TYPE}, "We saw Duluth.": {"Duluth": "/location"}}
    nlp = toy.add_ruler(toy.trained("paper", training))
    nlp.to_disk("model")
    (example,) = toy.examples(spacy.blank("en"), {TEXT: {"Ada Quill": "/<img>"}})
    write_docs([example.reference], tmp_path / "<img>.spacy")
    run_cli("evaluate", "model", "<img>.spacy", "--html", "report.html")
    run_cli(
        "annotate",
        "-p",
        "model",
        "-o",
        "texts.html",
        input=json.dumps({SCRIPT: SCRIPT, "text": TEXT}),
    )
    doc = nlp(TEXT)
    doc.spans["nested"] = [doc.ents[0], Span(doc, 1, 4, SCRIPT)]
    seen = inspect(
        {
            "control": f"<body>{SCRIPT}",
            "report": (tmp_path / "report.html").read_text(encoding="utf-8"),
            "texts": (tmp_path / "texts.html").read_text(encoding="utf-8"),
            "ents": spacy_fnet.render(doc, colors={"/person": '"><img>'}),
            "spans": spacy_fnet.render(doc, spans_key="nested", page=True),
        },
        tmp_path,
    )
    assert seen.pop("control")["title"] == "ran"
    for name, page in seen.items():
        assert page["title"] != "ran" and page["active"] == 0, name
        assert SCRIPT in page["text"] and TYPE in page["text"] and not page["overflows"], name
    assert seen["report"]["points"] and seen["report"]["marks"] == 2
    for a, b in combinations(seen["report"]["labels"], 2):
        assert (
            max(
                a["left"] - b["right"],
                b["left"] - a["right"],
                a["top"] - b["bottom"],
                b["top"] - a["bottom"],
            )
            >= 0
        )
    assert seen["texts"]["marks"] == seen["ents"]["marks"] == 1
