"""Draw docs/accuracy-speed.png from the first table of docs/performance.md. Needs matplotlib."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[1] / "docs"
ROW = re.compile(r"^\| (.+?) \| ([\d.]+) \|.* \| ([\d,]+) \|$", re.MULTILINE)

table = (DOCS / "performance.md").read_text(encoding="utf-8").split("\n## ")[1]
figure, axes = plt.subplots(figsize=(7.5, 3.6), layout="constrained")
for name, strict, speed in ROW.findall(table):
    point = int(speed.replace(",", "")), float(strict)
    colour = "tab:gray" if "spancat" in name else "tab:blue"
    axes.plot(*point, "o", color=colour, markersize=8)
    axes.annotate(re.sub(r"[`*]", "", name), point, xytext=(8, -4), textcoords="offset points")
axes.set(xscale="log", xlim=(15, 60_000), ylim=(55, 82))
axes.set(xlabel="Mentions a second, on one core", ylabel="Strict accuracy, Few-NERD-66")
axes.xaxis.set_major_formatter("{x:,.0f}")
axes.spines[["top", "right"]].set_visible(False)
axes.grid(alpha=0.25)
figure.savefig(DOCS / "accuracy-speed.png", dpi=110)
