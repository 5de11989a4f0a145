"""What all figures share: colours that survive colour blindness, lines that survive grey."""

import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from rankgap.core.files import atomic
from rankgap.errors import InputError

# Okabe and Ito's palette, without its yellow, which is too faint for a line.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = (
    "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9",
)  # fmt: skip
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, "#000000")
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
MARKERS = "os^vDPX<>*h"

# A method has one colour in every figure. PCk and ICk share a gap condition, and so a colour.
# Beyond Okabe and Ito's, the colours are Paul Tol's "muted" ones.
MUTED = ("#332288", "#44AA99", "#999933", "#882255", "#AA4499", "#CC6677", "#117733", "#DDCC77")
METHOD_COLOURS = {
    **{"auto": "#000000", "aic": "#888888", "bic": GREEN, "gic": VERMILION, "ed": BLUE},
    **{f"{k}c{i}": c for k in "pi" for i, c in enumerate((ORANGE, PURPLE, SKY), 1)},
    **dict(zip(("er", "gr", "on", "act", "dpa", "kn", "parallel", "bema"), MUTED, strict=True)),
}
OWN_COLOURS = ("#EE3377", "#8C510A", "#33BBCC", "#66AA00", "#7744CC", "#BB0000")

RC: Any = {
    "font.size": 9,
    "axes.titlesize": "medium",
    "axes.titley": 1.0,  # finding each title's place would measure all the ticks at every draw
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
}


@dataclass(frozen=True)
class Look:
    """What the config's `figures` changes. The user's `own_methods` get vivid colours."""

    width: float | None = None
    height: float | None = None
    font: str | None = None
    font_size: float | None = None
    dpi: int | None = None
    style: str | None = None
    colours: Mapping[str, str] = field(default_factory=dict)
    own_methods: tuple[str, ...] = ()

    def rc(self) -> Any:
        """The house style, then the style file, then the config's keys."""
        rc = dict(RC)
        if self.style:
            rc |= mpl.rc_params_from_file(
                self.style, fail_on_error=True, use_default_template=False
            )
        if self.font:
            rc["font.family"] = self.font
        if self.font and "sans" not in self.font.lower():
            rc.setdefault("mathtext.fontset", "dejavuserif" if self.font == "serif" else "stix")
        chosen = {"font.size": self.font_size, "savefig.dpi": self.dpi}
        return rc | {key: value for key, value in chosen.items() if value}

    def size(self, width: float, height: float) -> tuple[float, float]:
        """A figure's size in inches, given the one that it would have."""
        width, height = self.rc().get("figure.figsize", (width, height))
        return self.width or width, self.height or height

    def check(self) -> None:
        from matplotlib.colors import is_color_like
        from matplotlib.font_manager import FontProperties, findfont

        try:
            self.rc()
            findfont(FontProperties(family=[self.font or "serif"]), fallback_to_default=False)
        except ValueError as error:
            cause = f"there is no font {self.font!r}" if "find font" in str(error) else error
            raise InputError(f"{cause}; see figures in config/README.md") from None
        for colour in self.colours.values():
            if not is_color_like(colour):
                raise InputError(f'{colour!r} is no colour; give a name or a code, as in "#0072B2"')

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Figures that are drawn and saved inside the block have this look."""
        token = LOOK.set(self)
        try:
            yield
        finally:
            LOOK.reset(token)


LOOK: ContextVar[Look] = ContextVar("look", default=Look())  # noqa: B039 (it is frozen)


def method_colour(name: str) -> str:
    look = LOOK.get()
    own = {m: OWN_COLOURS[i % len(OWN_COLOURS)] for i, m in enumerate(look.own_methods)}
    spare = MUTED[zlib.crc32(name.encode()) % len(MUTED)]
    return (METHOD_COLOURS | own | dict(look.colours)).get(name, spare)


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
    with mpl.rc_context(LOOK.get().rc()):
        yield NotebookFigure(figsize=LOOK.get().size(width, height), layout="constrained")


def save(figure: Figure, *paths: str | os.PathLike[str]) -> None:
    """Write the figure to each path, atomically and without a date, so that reruns are equal."""
    for path in paths:
        kind = Path(path).suffix.removeprefix(".").lower()
        undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
        with mpl.rc_context(LOOK.get().rc()), atomic(path) as file:
            figure.savefig(file, format=kind, metadata=undated)
        figure.set_layout_engine("none")  # the first save settled the layout
