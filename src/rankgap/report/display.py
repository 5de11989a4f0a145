"""Results as text, for a terminal and a notebook. Users' text is never read as markup."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Section:
    """A title, some paragraphs, a table and notes. Any of them may be empty."""

    title: str
    paragraphs: Sequence[str] = ()
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()

    def for_terminal(self) -> list[Any]:
        from rich.table import Table
        from rich.text import Text

        parts: list[Any] = [Text(self.title, "bold")] if self.title else []
        parts += [Text(paragraph, overflow="fold") for paragraph in self.paragraphs]
        if self.header:
            table = Table(box=None, pad_edge=False, header_style="bold")
            for title in self.header:
                table.add_column(Text(title), overflow="fold")
            for row in self.rows:
                table.add_row(*map(Text, row))
            parts += [Text()] * bool(self.paragraphs) + [table]
        if self.notes:
            notes = Table.grid(padding=(0, 1))
            notes.add_column()
            notes.add_column(overflow="fold")
            for note in self.notes:
                notes.add_row("-", Text(note))
            parts += [Text()] * bool(self.header) + [notes]
        return parts

    def html(self) -> str:
        left = ' style="text-align: left"'
        body = "".join(f"<tr>{_tagged('td', row, left)}</tr>" for row in self.rows)
        return (
            f"<p>{_tagged('strong', [self.title])}</p>" * bool(self.title)
            + _tagged("p", self.paragraphs)
            + f"<table><tr>{_tagged('th', self.header, left)}</tr>{body}</table>"
            * bool(self.header)
            + f"<ul>{_tagged('li', self.notes)}</ul>" * bool(self.notes)
        )


@dataclass(frozen=True)
class Page:
    """A headline and its paragraphs, any `sections`, and then a table under `title`, with notes."""

    headline: str
    paragraphs: Sequence[str]
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Iterable[str] = ()
    sections: Sequence[Section] = ()
    title: str = ""

    def _parts(self) -> list[Section]:
        last = Section(self.title, (), self.header, self.rows, list(self.notes))
        return [Section(self.headline, self.paragraphs), *self.sections, last]

    def __rich__(self) -> Any:
        from rich.console import Group

        return Group(*[x for part in self._parts() for x in ("", *part.for_terminal())][1:])

    def text(self) -> str:
        from rich.console import Console

        console = Console(width=100, color_system=None, force_jupyter=False)
        with console.capture() as capture:
            console.print(self)
        return "\n".join(line.rstrip() for line in capture.get().splitlines())

    def html(self) -> str:
        return "".join(part.html() for part in self._parts())


def _tagged(tag: str, texts: Iterable[str], style: str = "") -> str:
    return "".join(f"<{tag}{style}>{escape(text)}</{tag}>" for text in texts)


class Report(ABC):
    """A result that shows itself as a `Page` and converts to a DataFrame."""

    @abstractmethod
    def page(self) -> Page: ...

    @abstractmethod
    def rows(self) -> list[dict[str, Any]]:
        """One record for each method."""

    def to_frame(self) -> "DataFrame":
        """`rows` as a pandas DataFrame."""
        from pandas import DataFrame

        frame = DataFrame(self.rows())
        return frame.astype({name: "Int64" for name in ("rank", "n_needed") if name in frame})

    def __repr__(self) -> str:
        return self.page().text()

    def _repr_html_(self) -> str:
        return self.page().html()
