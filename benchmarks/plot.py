"""Draw docs/accuracy-speed.png from the first two tables of docs/performance.md.

It needs matplotlib.
"""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[1] / "docs"
ROW = re.compile(r"^\| (.+?) \| ([\d.]+) \|.* \| ([\d,]+) \|$", re.MULTILINE)
PANELS = (
    ("Finding names in world news", "F1", "Words", (100, 2_000_000), (60, 95)),
    (
        "Typing names in Wikipedia",
        "Strict accuracy, Few-NERD-66",
        "Mentions",
        (15, 400_000),
        (55, 82),
    ),
)

sections = (DOCS / "performance.md").read_text(encoding="utf-8").split("\n## ")[1:]
figure, every = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
for axes, table, (title, score, unit, xlim, ylim) in zip(every, sections, PANELS, strict=False):
    for name, accuracy, speed in ROW.findall(table):
        point = int(speed.replace(",", "")), float(accuracy)
        colour = "tab:gray" if re.search("spancat|en_core", name) else "tab:blue"
        axes.plot(*point, "o", color=colour, markersize=8)
        axes.annotate(re.sub(r"[`*]", "", name), point, xytext=(8, -4), textcoords="offset points")
    axes.set(xscale="log", xlim=xlim, ylim=ylim, title=title)
    axes.set(xlabel=f"{unit} a second, on one core", ylabel=score)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
figure.savefig(DOCS / "accuracy-speed.png", dpi=100)
