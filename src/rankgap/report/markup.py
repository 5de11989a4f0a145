"""Pieces of HTML that a report and a notebook share. All text passes through `escape`."""

from collections.abc import Iterable, Sequence
from html import escape

STYLE = """<style>
.rankgap { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
  max-width: 54rem; margin: 0 auto; padding: 0.5rem 1rem; overflow-wrap: break-word;
  print-color-adjust: exact; -webkit-print-color-adjust: exact; }
.rankgap h1 { font-size: 1.8em; margin: 0.6em 0 0.2em; }
.rankgap h2 { font-size: 1.2em; margin: 1.6em 0 0.4em; border-bottom: 1px solid #ccc; }
.rankgap h3 { font-size: 1em; margin: 1.2em 0 0.3em; }
.rankgap h2, .rankgap h3, .rankgap .lead { break-after: avoid; }
.rankgap .aside, .rankgap .lead { color: #555; font-size: 0.9em; }
.rankgap .warning { border-left: 4px solid #d55e00; padding-left: 0.7em; }
.rankgap img { width: 100%; height: auto; }
.rankgap .wide { overflow-x: auto; }
.rankgap table { border-collapse: collapse; font-size: 0.9em; font-variant-numeric: tabular-nums; }
.rankgap tr, .rankgap li, .rankgap .plain { break-inside: avoid; }
.rankgap th, .rankgap td { padding: 0.15em 0.6em; text-align: right; color: #1a1a1a; }
.rankgap td { white-space: nowrap; }
.rankgap thead tr { border-bottom: 1px solid #888; vertical-align: bottom; }
.rankgap .chosen { font-weight: bold; background: #e3f0f8; }
.rankgap .heat th, .rankgap .heat td { padding: 0.05em 0.45em; }
.rankgap .heat tbody th { font-weight: normal; text-align: left; min-width: 4em; max-width: 26em;
  overflow-wrap: anywhere; }
.rankgap .salient { font-weight: bold; }
.rankgap .slight { color: #666; }
.rankgap .references { list-style: none; padding-left: 2em; text-indent: -2em; font-size: 0.9em; }
@media print {
  .rankgap { font-size: 10pt; max-width: none; padding: 0; }
  .rankgap .wide { overflow: visible; }
  .rankgap .heat { font-size: 8pt; }
  .rankgap .heat th, .rankgap .heat td { padding: 0.05em 0.3em; }
}
</style>"""


def tagged(tag: str, *texts: object, kind: str = "") -> str:
    """Each text in an element of its own, of the class `kind`."""
    attribute = f' class="{kind}"' if kind else ""
    return "".join(f"<{tag}{attribute}>{escape(str(text))}</{tag}>" for text in texts)


def listed(items: Iterable[object], kind: str = "notes") -> str:
    entries = tagged("li", *items)
    return entries and f'<ul class="{kind}">{entries}</ul>'


def table(header: Sequence[str], rows: Iterable[Sequence[str]], chosen: int | None = None) -> str:
    """A table of text, in which the row at the position `chosen` stands out."""
    body = "\n".join(
        ('<tr class="chosen">' if i == chosen else "<tr>") + tagged("td", *row) + "</tr>"
        for i, row in enumerate(rows)
    )
    head = f"<thead><tr>{tagged('th', *header)}</tr></thead>"
    return f'<div class="wide"><table class="plain">{head}<tbody>{body}</tbody></table></div>'


def fragment(*parts: str) -> str:
    """The parts with their style, which leaves the rest of a notebook alone."""
    return STYLE + '<div class="rankgap">\n' + "\n".join(parts) + "\n</div>"
