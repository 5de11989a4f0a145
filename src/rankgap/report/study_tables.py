"""A study's tables: settings down, methods across. Each comes as a frame for CSV, and as LaTeX."""

import math
from dataclasses import dataclass

import pandas as pd

from rankgap.report.latex import Column, as_printed, paged
from rankgap.report.plots.labels import Labels
from rankgap.study.design import Design

GAP_HEADS = {
    "psi": r"\(\psi_{r_0}\)",
    "b": r"\(b\)",
    "mu": r"\(\mu_H\)",
    "g_signal": r"\(g(\frac{\psi_{r_0}}{\mu_H})\)",
    "g_noise": r"\(g(\frac{b}{\mu_H})\)",
    "beta_aic": "AIC",
    "beta_bic": "BIC",
    "beta_gic_signal": r"\(2\kappa(\frac{\psi_{r_0}}{\mu_H})\)",
    "beta_gic_noise": r"\(2\kappa(\frac{b}{\mu_H})\)",
    **{f"beta_{i}": rf"PC\(_{i}\) IC\(_{i}\)" for i in (1, 2, 3)},
}
# For each measure: what its caption says, and its columns of the scores with their errors.
MEASURES = {
    "accuracy": (r"share of replicates that found \(r_0\)", {"accuracy": "standard_error"}),
    "mean_rank": ("mean estimated rank", {"mean_rank": "mean_rank_se"}),
    "rmse": ("root mean squared error of the estimated rank", {"rmse": "rmse_se"}),
    "over_under": (
        r"percentages of replicates with a rank over and under \(r_0\)",
        {"share_over": "share_over_se", "share_under": "share_under_se"},
    ),
    "paired": ("accuracy minus that of {baseline}, on the same draws", {"gain": "gain_se"}),
    "run_time": ("milliseconds for each replicate", {"seconds": "seconds_se"}),
}
DASH = "--"


@dataclass(frozen=True)
class Layout:
    """What a table shows beside its numbers. `printed` asks for the rank paper's own layout."""

    design: Design
    caption: str
    label: str
    labels: Labels
    printed: bool = False

    def overview(self, scores: pd.DataFrame, *, verdicts: bool) -> tuple[pd.DataFrame, str]:
        """Accuracy in the rank paper's form, with T or F for the gap conditions."""
        text = scores["accuracy"].map("{:.3f}".format)
        marked = verdicts and bool(scores["gap"].ne("").any())
        if marked:
            text += scores["gap"].map({"T": " (T)", "F": " (F)", "": ""})
        heads = {run.name: self.labels.run(run) for run, _ in self.design.runs}
        body = scores.assign(text=text).pivot(index="setting", columns="method", values="text")
        says = (
            f"{MEASURES['accuracy'][0]}. The Monte Carlo standard errors are at most "
            f"{scores['standard_error'].max():.3f}."
            + " T and F say whether the gap conditions hold."
            * marked
        )
        groups = [[Column(head, list(body[name]))] for name, head in heads.items()]
        return self._both(body[list(heads)], groups, says)

    def gap_values(self, values: pd.DataFrame) -> tuple[pd.DataFrame, str]:
        body = values.set_index("setting")[list(GAP_HEADS)].map("{:.3f}".format)
        groups = [[Column([head], list(body[name]))] for name, head in GAP_HEADS.items()]
        return self._both(body, groups, "the values in the gap conditions.")

    def measure(self, name: str, scores: pd.DataFrame) -> tuple[pd.DataFrame, str]:
        """One of `MEASURES`, each cell with its Monte Carlo standard error."""
        says, parts = MEASURES[name]
        body: dict[str, pd.Series] = {}
        groups = []
        for run, _ in self.design.runs:
            if name == "paired" and run.name == self.design.baseline:
                says = says.replace("{baseline}", ", ".join(self.labels.run(run)))
                continue
            own, group = scores[scores["method"] == run.name].set_index("setting"), []
            for value, error in parts.items():
                side = [value.removeprefix("share_")] if len(parts) > 1 else []
                column = "_".join([run.name, *side])
                body |= {column: own[value], f"{column}_se": own[error]}
                cells = [_cell(name, *pair) for pair in zip(own[value], own[error], strict=True)]
                group.append(Column([*self.labels.run(run), *side], cells))
            groups.append(group)
        says += ". Monte Carlo standard errors are in parentheses"
        counts = sorted({count for _, count in self.design.runs})
        says += (
            f", from {' to '.join(dict.fromkeys(f'{counts[i]:,}' for i in (0, -1)))} replicates."
        )
        if name in ("mean_rank", "rmse") and scores["share_unanswered"].any():
            says += " Replicates without an answer are left out."
        if any(DASH in cell for group in groups for column in group for cell in column.cells):
            few = "one call served all replicates" if name == "run_time" else "too few answers"
            says += f" A dash means {few}."
        return self._both(pd.DataFrame(body), groups, says)

    def _both(
        self, body: pd.DataFrame, groups: list[list[Column]], says: str
    ) -> tuple[pd.DataFrame, str]:
        cases = self.design.cases
        rows = pd.DataFrame([case.columns | case.varied for case in cases], dtype=object)
        varied = list(cases[0].varied)
        sizes = [
            k for k in ("n", "p", "c", "lambda_r0") if rows[k].notna().any() and k not in varied
        ]
        fixed = [key for key in sizes if rows[key].nunique(dropna=False) == 1]
        all_fixed = bool(varied) and fixed == sizes
        in_csv = varied if all_fixed else sizes + varied
        keys = rows[in_csv].map(_plain).set_axis([case.number for case in cases])
        frame = pd.concat([keys, body], axis="columns").rename_axis("setting").reset_index()

        if self.printed:
            shown, stated = in_csv, sizes if all_fixed else []
        else:
            shown = [key for key in sizes if key not in (*fixed, "c")] + varied
            stated = [key for key in fixed if key != "c"]
        here = {key: float(f"{rows[key][0]:g}") if key == "c" else rows[key][0] for key in stated}
        if not self.printed and "r0" not in varied:
            here["r0"] = cases[0].setting.r0
        caption = f"{self.caption}: {says}"
        caption += f" Here {', '.join(self.labels.pairs(here))}." if here else ""
        columns = [Column([self.labels.own.get("setting", "Setting")], list(map(str, keys.index)))]
        columns += [
            Column([self.labels.key(k)], list(map(self.labels.value, rows[k]))) for k in shown
        ]
        if self.printed:
            return frame, as_printed(columns + [c for group in groups for c in group], caption)
        return frame, paged(columns, groups, caption, self.label)


def _plain(value: object) -> str:
    return "" if value is None else f"{value:.7g}" if isinstance(value, float) else str(value)


def _cell(measure: str, value: float, error: float) -> str:
    if math.isnan(value):
        return DASH
    digits = 2 if measure in ("mean_rank", "rmse") else 3
    if measure == "over_under":
        value, error, digits = 100 * value, 100 * error, 1
    if measure == "run_time":
        value, error = 1000 * value, 1000 * error
        digits = max(0, 2 - math.floor(math.log10(value))) if value > 0 else 0
    sign = r"\(-\)" * (round(value, digits) < 0)
    return f"{sign}{abs(value):.{digits}f} ({DASH if math.isnan(error) else f'{error:.{digits}f}'})"
