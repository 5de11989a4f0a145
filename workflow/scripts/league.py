"""The league tables, and the calibration of stated probabilities."""

from rankgap.study.design import Design
from rankgap.study.league import calibration_frame, league_frame

from .frames import read_frame, read_outcomes, write_frame


def table(source: str, output: str, paper_keys: list[str] | None) -> None:
    """Grouped into the rank paper's settings and new ones or, without its keys, by study."""
    cells = read_frame(source)
    if paper_keys is None:
        studies = {str(study): part for study, part in cells.groupby("study", sort=False)}
        league = league_frame(studies)
        means = league[[f"{study}_mean" for study in studies]]
        merit = means.count(axis="columns") + means.mean(axis="columns") / 2
    else:
        in_paper = cells["key"].isin(paper_keys)
        league = league_frame({"paper": cells[in_paper], "new": cells[~in_paper]})
        merit = league["new_mean"]
    order = merit.sort_values(ascending=False, kind="stable").index
    write_frame(output, league.loc[order].round(4).reset_index())


def calibration(tables: list[tuple[Design, list[list[str]]]], output: str) -> None:
    write_frame(output, calibration_frame((d, read_outcomes(cells)) for d, cells in tables))
