"""LaTeX tables that fit a page. They need the packages booktabs and graphicx."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rankgap.report.plots.labels import pieces

# The article class at 10 points has the narrowest common page. Widths are in \footnotesize.
PAGE_POINTS, LETTER_POINTS, GAP_POINTS, PAGE_LINES = 345, 3.8, 8, 50
WIDEST, WIDEST_HEAD = 20, 12  # letters, beyond which a cell or a heading wraps
FIT = r"\resizebox{\ifdim\width>\textwidth\textwidth\else\width\fi}{!}{%"

COMMANDS = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}
# pdfLaTeX has these characters only as mathematics.
MATHS = {
    "\u2264": r"\leq", "\u2265": r"\geq", "\u2260": r"\neq", "\u2248": r"\approx",
    "\u221e": r"\infty", "\u2212": "-", "\u2208": r"\in", "\u223c": r"\sim",
    "\u221a": r"\surd", "\u2211": r"\sum", "\u221d": r"\propto", "\u2261": r"\equiv",
    "\u226a": r"\ll", "\u226b": r"\gg", "\u21d2": r"\Rightarrow", "\u2194": r"\leftrightarrow",
    "\u2113": r"\ell", "\u2202": r"\partial", "\u2032": "'", "\u22c5": r"\cdot",
    "\u03c2": r"\varsigma", "\u03d5": r"\phi", "\u03f5": r"\epsilon",
}  # fmt: skip
MATHS |= {chr(0x2080 + digit): f"_{digit}" for digit in range(10)}
MATHS |= {chr(0x2070 + digit): f"^{digit}" for digit in (0, 4, 5, 6, 7, 8, 9)}
GREEK = "\u03b1-\u03be\u03c0-\u03c9\u0393\u0394\u0398\u039b\u039e\u03a0\u03a3\u03a6\u03a8\u03a9"
# Its default font encoding lacks these, and T1 has them.
T1 = "\u00ab\u00bb\u00d0\u00de\u00f0\u00fe\u0104\u0105\u0110\u0111\u0118\u0119\u012e\u012f\u014a"
T1 += "\u014b\u0172\u0173\u201a\u201e\u2039\u203a"
# It has no others beyond these Latin letters and marks.
FOREIGN = (
    "[^\0-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e"
    f"\u2013\u2014\u2018\u2019\u201c\u201d\u2026\u20ac{T1}{GREEK}{''.join(MATHS)}]+"
)
# XeLaTeX and LuaLaTeX set any text that the font has. pdfLaTeX would stop, so it shows the codes.
ANY_TEXT = (
    r"\DeclareRobustCommand{\unicodetext}[3]{\ifdefined\Umathcode#2\else"
    r"\ifcsname u8:\detokenize{#1}\endcsname#2\else[#3]\fi\fi}"
)


@dataclass(frozen=True)
class Column:
    """`head` holds the lines of its heading. All are labels: text, with mathematics in \\( \\)."""

    head: Sequence[str]
    cells: Sequence[str]

    @property
    def lines(self) -> int:
        """That its longest cell takes."""
        return 1 if self.layout == "r" else math.ceil(max(map(_letters, self.cells)) / (WIDEST - 5))

    @property
    def points(self) -> float:
        head = 1.15 * max(_letters(part) for line in self.head for part in _folded(line))
        return max(head, min(max(map(_letters, self.cells)), WIDEST)) * LETTER_POINTS + GAP_POINTS

    @property
    def layout(self) -> str:
        wraps = max(map(_letters, self.cells)) > WIDEST
        return f"p{{{WIDEST * LETTER_POINTS:g}pt}}" if wraps else "r"


def _letters(label: str) -> int:
    return sum(
        len(re.sub(r"\\[a-zA-Z]+", "x", re.sub(r"[{}_^ ]", "", part)) if is_maths else part)
        for part, is_maths in pieces(label)
    )


def for_latex(label: str) -> str:
    """The label in LaTeX. Whatever is not marked as mathematics stays text."""
    parts = pieces(unicodedata.normalize("NFC", " ".join(label.split())))
    return "".join(f"${part}$" if is_maths else _escaped(part) for part, is_maths in parts)


def _escaped(text: str) -> str:
    parts = re.split(f"({FOREIGN})", text)
    return "".join(
        rf"\unicodetext{{{part[0]}}}{{{part}}}{{{_codes(part)}}}"
        if index % 2
        else "".join(map(_character, part))
        for index, part in enumerate(parts)
    )


def _codes(text: str) -> str:
    return " ".join(f"U+{ord(char):04X}" for char in text)


def _character(char: str) -> str:
    if char in MATHS:
        return f"${MATHS[char]}$"
    if re.fullmatch(f"[{GREEK}]", char):
        name = unicodedata.name(char).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.title() if char.isupper() else name.lower()}$"
    return rf"{{\fontencoding{{T1}}\selectfont {char}}}" if char in T1 else COMMANDS.get(char, char)


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heading(column: Column) -> str:
    lines = [for_latex(part) for line in column.head for part in _folded(line)]
    return lines[0] if len(lines) == 1 else r"\shortstack[r]{" + r"\\{}".join(lines) + "}"


def _folded(label: str) -> list[str]:
    """Lines of at most `WIDEST_HEAD` letters, broken at spaces outside mathematics."""
    lines: list[str] = []
    for word in re.findall(r"(?:\\\(.+?\\\)|\S)+", label):
        if lines and _letters(f"{lines[-1]} {word}") <= WIDEST_HEAD:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines or [""]


def _tabular(columns: Sequence[Column], rows: range) -> list[str]:
    return [
        FIT,
        rf"\begin{{tabular}}{{{''.join(column.layout for column in columns)}}}",
        r"\toprule",
        _line([_heading(column) for column in columns]),
        r"\midrule",
        *(_line([for_latex(column.cells[row]) for column in columns]) for row in rows),
        r"\bottomrule",
        r"\end{tabular}}",
    ]


def as_printed(columns: Sequence[Column], caption: str) -> str:
    """One block, scaled to the page, as the rank paper prints its tables."""
    body = _tabular(columns, range(len(columns[0].cells)))
    return _text([r"\begin{table}", r"\centering", *body, _caption(caption), r"\end{table}"])


def paged(
    keys: Sequence[Column], groups: Sequence[Sequence[Column]], caption: str, label: str
) -> str:
    """Blocks that fit the page's width, in floats that fit its height.

    Each block repeats the `keys`. The columns of one of the `groups` stay together.
    """
    tall = max(column.lines for column in keys)
    spare = PAGE_LINES - _letters(caption) // 60
    floats: list[list[str]] = []
    room = 0
    for rows in _even(len(keys[0].cells), max(1, (spare - 6) // tall)):
        for block in _blocks(keys, groups):
            lines = len(rows) * max(column.lines for column in block) + 6
            if lines > room:
                floats.append([])
                room = spare
            floats[-1] += [r"\par\medskip"] * bool(floats[-1]) + _tabular(block, rows)
            room -= lines
    text = []
    for index, body in enumerate(floats):
        head = [r"\tablename~\thetable, continued\par"]
        head = head if index else [_caption(caption), rf"\label{{{label}}}"]
        text += [r"\clearpage"] * (index % 10 == 9)  # LaTeX holds only so many floats
        text += [r"\begin{table}[htbp]", r"\centering", *head, r"\smallskip"]
        text += [r"\footnotesize", r"\setlength{\tabcolsep}{4pt}", *body, r"\end{table}"]
    return _text(text)


def _even(count: int, most: int) -> list[range]:
    size = math.ceil(count / math.ceil(count / most))
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def _blocks(keys: Sequence[Column], groups: Sequence[Sequence[Column]]) -> Iterator[list[Column]]:
    """When the keys leave no room beside them, they get blocks of their own."""
    widest = max(sum(column.points for column in group) for group in groups)
    if sum(column.points for column in keys) + widest > PAGE_POINTS and len(keys) > 1:
        yield from _blocks(keys[:1], [[column] for column in keys[1:]])
        keys = keys[:1]
    room = PAGE_POINTS - sum(column.points for column in keys)
    widths = [sum(column.points for column in group) for group in groups]
    splits = (_even(len(groups), most) for most in range(len(groups), 1, -1))
    fitting = (parts for parts in splits if all(sum(widths[i] for i in p) <= room for p in parts))
    for part in next(fitting, _even(len(groups), 1)):
        yield [*keys, *(column for index in part for column in groups[index])]


def _caption(caption: str) -> str:
    """A list of tables is set before `ANY_TEXT` is defined, so its entry must do without."""
    listed = re.sub(FOREIGN, "?", unicodedata.normalize("NFC", caption))
    entry = f"[{{{for_latex(listed)}}}]" if re.search(FOREIGN, caption) else ""
    return rf"\caption{entry}{{{for_latex(caption)}}}"


def _text(lines: list[str]) -> str:
    needed = [ANY_TEXT] if any(r"\unicodetext" in line for line in lines) else []
    return "\n".join(needed + lines) + "\n"
