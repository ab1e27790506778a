"""What all figures share: their panes, legends and marks."""

import textwrap
from typing import Any

from matplotlib.figure import Figure

from study_report.markup import one_line

MARKERS = "osD^vP*"


def wrapped(text: str, width: int) -> str:
    """A heading that is too long breaks after its first comma, if it has one."""
    parts = one_line(text).replace(", ", ",\n", int(len(text) > width)).split("\n")
    return "\n".join(textwrap.fill(part, width, break_on_hyphens=False) for part in parts)


def grid(
    title: str, headings: list[str], size: tuple[float, float], beside: float = 0, **shared: Any
) -> tuple[Any, list[Any]]:
    """Panes of this size in inches, with room beside them for a legend or for names."""
    columns = min(len(headings), 2 if len(headings) == 4 else 3)
    rows = -(-len(headings) // columns)
    inches = (max(5, size[0] * columns + beside), size[1] * rows + 0.3)
    figure = Figure(figsize=inches, dpi=72, layout="constrained")
    figure.get_layout_engine().set(hspace=0.06, wspace=0.04)
    figure.suptitle(title, x=0.005, ha="left", fontsize=11, fontweight="bold")
    panes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in panes[len(headings) :]:
        spare.remove()
    for pane, heading in zip(panes, headings, strict=False):
        pane.set_title(wrapped(heading, int(12 * size[0])), fontsize=9.5)
        pane.spines[["top", "right"]].set_visible(False)
    return figure, panes[: len(headings)]


def style_of(line: int) -> dict[str, str]:
    """Colours repeat after ten and shapes after seven, so seventy lines differ."""
    return {"color": f"C{line}", "marker": MARKERS[line % len(MARKERS)]}


def add_legend(figure: Any, drawn: dict[str, Any]) -> None:
    """Beneath the panes, in a strip that is added to the figure."""
    # The space keeps a label that starts with _ from being hidden.
    labels = [" " + one_line(label) for label in drawn]
    width, height = figure.get_size_inches()
    columns = max(1, int(width / (0.7 + 0.075 * max(map(len, labels)))))
    strip = 0.15 + 0.2 * -(-len(labels) // columns)
    figure.set_size_inches(width, height + strip)
    share = strip / (height + strip)
    figure.get_layout_engine().set(rect=(0, share, 1, 1 - share))
    figure.legend(drawn.values(), labels, loc="lower center", ncol=columns, frameon=False)
