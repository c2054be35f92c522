"""The benchmark's chart."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from report import Cell


def draw_chart(cells: list[Cell], path: Path) -> None:
    """A bar for Scull's latency over the fastest peer's, and a panel for each thread count."""
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "scull", "font.size": 9})
    cells = [cell for cell in cells if cell.over_best()]
    counts = sorted({cell.threads for cell in cells})
    figure = Figure(figsize=(9, 1 + 0.22 * len(cells) / len(counts)), layout="constrained")
    panels = figure.subplots(1, len(counts), sharex=True, sharey=True, squeeze=False)[0]
    for panel, threads in zip(panels, counts, strict=True):
        chosen = [cell for cell in cells if cell.threads == threads]
        bars = panel.barh(
            [f"{cell.workload.model} {cell.size}" for cell in chosen],
            [cell.over_best() or 0 for cell in chosen],
            color=["#5b9bd5" if cell.workload.form else "#d95f02" for cell in chosen],
        )
        panel.bar_label(bars, fmt="%.2f", padding=2, fontsize=7)
        panel.set(ylim=(len(chosen) - 0.4, -0.6), title=f"{threads} thread{'s' * (threads > 1)}")
        panel.axvline(1, color="black", linewidth=0.5, zorder=0)
        panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Scull's latency over the best peer's. Quantised models are blue", fontsize=9)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
