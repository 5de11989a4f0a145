"""One table in the paper's layout, as CSV and as LaTeX (which needs booktabs and graphicx)."""

import re
import unicodedata

import pandas as pd

from rankgap.core.files import write_text
from rankgap.report.plots.labels import method_label, symbol
from scripts.frames import read_frame, write_frame
from scripts.studies import Table

GAP_HEADS = {
    "psi": r"$\psi_{r_0}$",
    "b": "$b$",
    "mu": r"$\mu_H$",
    "g_signal": r"$g(\frac{\psi_{r_0}}{\mu_H})$",
    "g_noise": r"$g(\frac{b}{\mu_H})$",
    "beta_aic": "AIC",
    "beta_bic": "BIC",
    "beta_gic_signal": r"$2\kappa(\frac{\psi_{r_0}}{\mu_H})$",
    "beta_gic_noise": r"$2\kappa(\frac{b}{\mu_H})$",
    **{f"beta_{i}": f"PC$_{i}$ IC$_{i}$" for i in (1, 2, 3)},
}
GREEK = "\u03b1-\u03be\u03c0-\u03c9\u0393\u0394\u0398\u039b\u039e\u03a0\u03a3\u03a6\u03a8\u03a9"
TEX_NAMES = {
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
    "\\": "textbackslash",
    "^": "textasciicircum",
    "~": "textasciitilde",
}


def main(source: str, csv: str, tex: str, table: Table, name: str) -> None:
    (_gaps if name == table.gap_table else _accuracy)(source, csv, tex, table)


def _accuracy(source: str, csv: str, tex: str, table: Table) -> None:
    cells = read_frame(source).query("table == @table.name")
    methods = [run.method for run, _ in table.runs]
    cells["text"] = cells["accuracy"].map("{:.3f}".format)
    marked = table.gap_table is not None and cells["gap"].ne("").any()
    if marked:
        cells["text"] += cells["gap"].map({"T": " (T)", "F": " (F)", "": ""})
    body = cells.pivot(index="setting", columns="method", values="text")[methods]
    caption = (
        ": share of replicates that found $r_0$. "
        f"The Monte Carlo standard errors are at most {cells['standard_error'].max():.3f}."
        + " T and F say whether the gap conditions hold."
        * int(marked)
    )
    heads = {method: method_label(method) for method in methods}
    _write(csv, tex, table, body, heads, caption)


def _gaps(source: str, csv: str, tex: str, table: Table) -> None:
    values = read_frame(source).query("table == @table.gap_table").set_index("setting")
    body = values[list(GAP_HEADS)].map("{:.3f}".format)
    _write(csv, tex, table, body, GAP_HEADS, ": the values in the gap conditions.")


def _write(
    csv: str, tex: str, table: Table, body: pd.DataFrame, heads: dict[str, str], caption: str
) -> None:
    rows = pd.DataFrame([case.columns | case.varied for case in table.cases]).set_index("setting")
    sizes = [key for key in ("n", "p", "c", "lambda_r0") if rows[key].notna().any()]
    varied = list(table.cases[0].varied)
    if varied and all(rows[key].nunique() == 1 for key in sizes):
        fixed = ", ".join(f"{symbol(key)} = {rows[key].iloc[0]:g}" for key in sizes)
        caption, sizes = f"{caption} Here {fixed}.", []
    keys = rows[sizes + varied].map(lambda x: f"{x:.7g}" if isinstance(x, float) else str(x))
    keys = keys.replace("nan", "")
    whole = pd.concat([keys, body], axis="columns").rename_axis("setting").reset_index()
    write_frame(csv, whole)

    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    text = [
        r"\begin{table}",
        r"\centering",
        r"\resizebox{\ifdim\width>\textwidth\textwidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{'r' * whole.shape[1]}}}",
        r"\toprule",
        line(["Setting", *map(symbol, keys.columns), *heads.values()]),
        r"\midrule",
        *(line([_escape(str(cell)) for cell in row]) for row in whole.to_numpy()),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{_escape(table.caption)}{caption}}}",
        r"\end{table}",
    ]
    write_text(tex, "\n".join(text) + "\n")


def _escape(text: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        char = match[0]
        if not char.isascii():  # pdfLaTeX has Greek letters only as mathematics
            name = unicodedata.name(char).split()[-1].replace("LAMDA", "LAMBDA")
            return f"$\\{name.title() if char.isupper() else name.lower()}$"
        return rf"\{TEX_NAMES[char]}{{}}" if char in TEX_NAMES else f"\\{char}"

    return re.sub(rf"[\\^~&%$#_{{}}<>|{GREEK}]", escaped, text)
