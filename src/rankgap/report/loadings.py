"""Loadings as people read them: grouped by factor, short, and shaded by size."""

import re
from html import escape

import numpy as np
from pandas import DataFrame, Series

from rankgap.core.words import counted

SALIENT = 0.3  # the size from which a loading is usually interpreted
POSITIVE, NEGATIVE = (0, 114, 178), (213, 94, 0)  # the blue and vermilion of the figures


def short(value: float, digits: int = 2) -> str:
    """A number that is seldom above 1, without its leading zero; a dash for NaN."""
    if np.isnan(value):
        return "-"
    return re.sub(r"\b0\.", ".", f"{value:z.{digits}f}")


def grouped(loadings: DataFrame, most: int) -> np.ndarray:
    """Positions of the variables, by their largest loading's factor and then by its size.

    Those with no salient loading come last. If there are more than `most`, each factor keeps
    those that load on it the most.
    """
    sizes = np.abs(loadings.to_numpy())
    if not sizes.size:
        return np.arange(0)
    standing = np.argsort(np.argsort(-sizes, axis=0), axis=0).min(axis=1)
    kept = np.argsort(standing, kind="stable")[:most]
    largest = sizes[kept].max(axis=1)
    return kept[np.lexsort((-largest, sizes[kept].argmax(axis=1), largest < SALIENT))]


def left_out(loadings: DataFrame, rows: int, columns: int) -> list[str]:
    """A sentence on what a view of that size omits, if it omits anything."""
    p, k = loadings.shape
    parts = [f"the first {columns} of {k} columns"] * (k > columns)
    parts += [f"the {rows} of {counted(p, 'variable')} with the largest loadings"] * (p > rows)
    return [f"Shown: {' and '.join(parts)}."] if parts and k else []


def heat_map(values: DataFrame, beside: Series | None = None) -> str:
    """An HTML table whose cells are shaded by sign and size, with an unshaded column `beside`."""
    names = [*values.columns, *([] if beside is None else [beside.name])]
    lines = ["<thead><tr><td></td>", *(f"<th>{escape(str(name))}</th>" for name in names)]
    lines.append("</tr></thead><tbody>")
    for i, (name, row) in enumerate(zip(values.index, values.to_numpy(), strict=True)):
        last = "" if beside is None else f"<td>{short(beside.iloc[i])}</td>"
        label = f'<th scope="row">{escape(str(name))}</th>'
        lines.append(f"<tr>{label}{''.join(map(_shaded, row))}{last}</tr>\n")
    return f'<div class="wide"><table class="heat">{"".join(lines)}</tbody></table></div>'


def _shaded(value: float) -> str:
    depth = 0.75 * min(abs(value), 1) ** 1.3  # light enough for black text
    colour = "".join(
        f"{round(255 - depth * (255 - part)):02x}" for part in (NEGATIVE if value < 0 else POSITIVE)
    )
    kind = "salient" if abs(value) >= SALIENT else "slight"
    return f'<td class="{kind}" style="background:#{colour}">{short(value)}</td>'
