"""Small multiples."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure


def grid_shape(count: int) -> tuple[int, int]:
    """Rows and columns for that many panels."""
    columns = 2 if count == 4 else min(count, 3)
    return math.ceil(count / columns), columns


def add_panels(figure: Figure, count: int) -> list[Axes]:
    return [figure.add_subplot(*grid_shape(count), index + 1) for index in range(count)]
