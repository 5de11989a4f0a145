"""Results as text, for a terminal and a notebook. Users' text is never read as markup."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Page:
    """A headline, some paragraphs, a table and notes."""

    headline: str
    paragraphs: Sequence[str]
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Iterable[str] = ()

    def __rich__(self) -> Any:
        from rich.console import Group
        from rich.table import Table
        from rich.text import Text

        table = Table(*self.header, box=None, pad_edge=False, header_style="bold")
        for column in table.columns:
            column.overflow = "fold"
        for row in self.rows:
            table.add_row(*map(Text, row))
        notes = Table.grid(padding=(0, 1))
        notes.add_column()
        notes.add_column(overflow="fold")
        for note in self.notes:
            notes.add_row("-", Text(note))
        head = [Text(self.headline, "bold"), *map(Text, self.paragraphs), Text()]
        return Group(*head, table, Text(), notes)

    def text(self) -> str:
        from rich.console import Console

        console = Console(width=100, color_system=None, force_jupyter=False)
        with console.capture() as capture:
            console.print(self)
        return "\n".join(line.rstrip() for line in capture.get().splitlines())

    def html(self) -> str:
        def tagged(tag: str, texts: Iterable[str], style: str = "") -> str:
            return "".join(f"<{tag}{style}>{escape(text)}</{tag}>" for text in texts)

        left = ' style="text-align: left"'
        body = "".join(f"<tr>{tagged('td', row, left)}</tr>" for row in self.rows)
        return (
            f"<p>{tagged('strong', [self.headline])}</p>{tagged('p', self.paragraphs)}"
            f"<table><tr>{tagged('th', self.header, left)}</tr>{body}</table>"
            f"<ul>{tagged('li', self.notes)}</ul>"
        )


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
