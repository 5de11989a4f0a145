"""Small multiples, and legends, that fit the figure's width."""

import math
import re
from collections.abc import Sequence

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rankgap.report.plots.style import LOOK

PAGE_WIDTH = 6.5  # inches: the text of a letter or A4 page


def figure_width() -> float:
    return LOOK.get().size(PAGE_WIDTH, 0)[0]


def grid_shape(count: int, narrowest: float) -> tuple[int, int]:
    """Rows and columns for that many panels, each at least `narrowest` inches wide."""
    rows = math.ceil(count / max(1, int(figure_width() / narrowest)))
    return rows, math.ceil(count / rows)


def add_panels(figure: Figure, count: int, narrowest: float) -> list[Axes]:
    return [figure.add_subplot(*grid_shape(count, narrowest), index + 1) for index in range(count)]


def text_width(text: str) -> float:
    """Roughly, in inches. A command in mathematics counts as one letter."""
    letters = len(re.sub(r"[${}_^]|\\[()]", "", re.sub(r"\\[a-zA-Z]+", "x", text)))
    return 0.56 * letters * mpl.rcParams["font.size"] / 72


def legend_columns(names: Sequence[str]) -> int:
    entry = max(map(text_width, names)) + 4.6 * mpl.rcParams["font.size"] / 72
    rows = math.ceil(len(names) / max(1, int(figure_width() / entry)))
    return math.ceil(len(names) / rows)
