"""What all figures share: colours that survive colour blindness, lines that survive grey."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from rankgap.core.files import atomic

# Okabe and Ito's palette, without its yellow, which is too faint for a line.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = (
    "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9",
)  # fmt: skip
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, "#000000")
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
MARKERS = "os^vDPX<>*h"

RC: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
}


def line_style(index: int) -> dict[str, Any]:
    """Colour, dashes and marker of the index-th series."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": DASHES[index % len(DASHES)],
        "marker": MARKERS[index % len(MARKERS)],
    }


def plain(text: object) -> str:
    """Users' text, escaped so that Matplotlib never reads it as mathematics."""
    return str(text).replace("$", r"\$")


class NotebookFigure(Figure):
    """A figure that a notebook shows even when pyplot has never been imported."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


@contextmanager
def styled_figure(width: float, height: float) -> Iterator[Figure]:
    """A figure of that size in inches, in the house style. Draw on it inside the block."""
    with mpl.rc_context(RC):
        yield NotebookFigure(figsize=(width, height), layout="constrained")


def save(figure: Figure, *paths: str | os.PathLike[str]) -> None:
    """Write the figure to each path, atomically and without a date, so that reruns are equal."""
    for path in paths:
        kind = Path(path).suffix.removeprefix(".").lower()
        undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
        with mpl.rc_context(RC), atomic(path) as file:
            figure.savefig(file, format=kind, dpi=150, metadata=undated)
        figure.set_layout_engine("none")  # the first save settled the layout
