"""The one chart of docs/benchmarks.md."""

import json
from pathlib import Path

from matplotlib import pyplot

from bench.results import RESULTS

_SYSTEMS = {
    "bm25": ("BM25", "#b8bec6"),
    "hybrid": ("BM25 + embeddings", "#6b7480"),
    "memskills": ("memskills", "#1668c1"),
}


def draw() -> None:
    scenarios, public = (json.loads((RESULTS / f"{name}.json").read_bytes()) for name in ("scenarios", "public"))
    groups = {
        "backend\nscenario": (scenarios["backend"], "checkpoints"),
        "held-out\nEnglish": (scenarios["heldout-en"], "checkpoints"),
        "held-out\nJapanese": (scenarios["heldout-ja"], "checkpoints"),
        "held-out\nRussian": (scenarios["heldout-ru"], "checkpoints"),
        "LoCoMo\n2,000 chars": (public["locomo"], "at_2000"),
        "LongMemEval\n2,000 chars": (public["longmemeval"], "at_2000"),
        "PrefEval\n4,000 chars": (public["prefeval"], "at_4000"),
    }
    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(9, 3.4), layout="constrained")
    for place, (name, (label, colour)) in enumerate(_SYSTEMS.items()):
        heights = [figures[name][metric] for figures, metric in groups.values()]
        bars = axes.bar([n + 0.27 * (place - 1) for n in range(len(groups))], heights, 0.25, label=label, color=colour)
        axes.bar_label(bars, fmt="%.0f", fontsize=8)
    axes.set_xticks(range(len(groups)), list(groups))
    axes.set(ylim=(0, 100), ylabel="answer is in the loaded text, %")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(ncols=3, frameon=False, loc="outside upper center")
    figure.savefig(Path(__file__).parent.parent / "docs" / "benchmarks.svg", metadata={"Date": None})
