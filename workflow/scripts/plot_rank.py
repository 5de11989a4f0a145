"""The figures of the rank studies."""

from rankgap.report.plots import accuracy, gaps
from rankgap.report.plots.style import plain, save
from rankgap.theory.gaps import Regime
from scripts.frames import read_frame
from scripts.studies import Table


def example(outputs: list[str], regime: Regime, spikes: list[float]) -> None:
    save(gaps.explained(regime, spikes), *outputs)


def gap_conditions(outputs: list[str], table: Table) -> None:
    panels: dict[tuple[str, Regime], list[float]] = {}
    for case in table.cases:
        s = case.setting
        panels.setdefault((case.law, Regime(s.noise, s.n, s.p)), []).append(s.weakest or 0)
    save(gaps.panels(panels), *outputs)


def curves(source: str, outputs: list[str], table: Table) -> None:
    save(accuracy.curves(read_frame(source).query("table == @table.name")), *outputs)


def heat_map(source: str, outputs: list[str], tables: list[Table]) -> None:
    captions = {table.name: table.caption for table in tables}
    cells = read_frame(source).query("table in @captions")
    save(accuracy.heat_map(cells, captions), *outputs)


def reproduction(source: str, outputs: list[str]) -> None:
    save(accuracy.against_published(read_frame(source)), *outputs)


def league(source: str, league: str, outputs: list[str], tables: list[Table]) -> None:
    """Mean accuracy in each table, with the methods in the league's order."""
    means = read_frame(source).pivot_table("accuracy", "table", "method", sort=False)
    labels = {table.name: plain(table.caption) for table in tables}
    save(
        accuracy.labelled_heat_map(means[read_frame(league)["method"]].rename(index=labels)),
        *outputs,
    )
