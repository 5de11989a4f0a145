"""The figures of the rank studies. `look` holds the fields of a `Look`."""

from typing import Any

import pandas as pd

from rankgap.report.plots import agreement, curves, gaps, heat_maps
from rankgap.report.plots.labels import Labels
from rankgap.report.plots.style import Look, save
from rankgap.study.design import Design
from rankgap.theory.gaps import Regime

from .frames import read_frame

Keys = dict[str, Any]
Rows = list[tuple[Design, str]]


def _cells(scores: list[str]) -> pd.DataFrame:
    return pd.concat(map(read_frame, scores))


def example(
    outputs: list[str], law: str, regime: Regime, spikes: list[float], labels: Labels, look: Keys
) -> None:
    with Look(**look).applied():
        save(gaps.explained(law, regime, spikes, labels), *outputs)


def gap_conditions(outputs: list[str], design: Design, labels: Labels, look: Keys) -> None:
    panels: dict[tuple[str, Regime], list[float]] = {}
    for case in design.cases:
        s = case.setting
        panels.setdefault((case.law, Regime(s.noise, s.n, s.p)), []).append(s.weakest or 0)
    with Look(**look).applied():
        save(gaps.panels(panels, labels), *outputs)


def accuracy(
    scores: list[str], outputs: list[str], design: Design, against: str, labels: Labels, look: Keys
) -> None:
    with Look(**look).applied():
        save(curves.curves(_cells(scores), design, against, labels), *outputs)


def heat_map(scores: list[str], outputs: list[str], rows: Rows, labels: Labels, look: Keys) -> None:
    with Look(**look).applied():
        save(heat_maps.by_setting(_cells(scores), rows, labels), *outputs)


def reproduction(source: str, outputs: list[str], look: Keys) -> None:
    with Look(**look).applied():
        save(agreement.against_published(read_frame(source)), *outputs)


def league(
    scores: list[str],
    league: str,
    outputs: list[str],
    rows: Rows,
    needs_rows: list[str],
    labels: Labels,
    look: Keys,
) -> None:
    """Mean accuracy in each table, with the methods in the league's order."""
    order = list(read_frame(league)["method"])
    with Look(**look).applied():
        save(heat_maps.by_table(_cells(scores), rows, order, needs_rows, labels), *outputs)


def calibration(source: str, outputs: list[str], labels: Labels, look: Keys) -> None:
    with Look(**look).applied():
        save(agreement.calibration(read_frame(source), labels), *outputs)
