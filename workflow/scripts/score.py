"""Score each table's outcomes, and join the tables of one folder."""

import pandas as pd

from rankgap.study.design import Design
from rankgap.study.scores import accuracy_frame, ranks_frame, times_frame

from .frames import read_outcomes, write_frame


def table(cells: list[list[str]], outputs: list[str], design: Design, *, brief: bool) -> None:
    outcomes = read_outcomes(cells)
    write_frame(outputs[0], accuracy_frame(design, outcomes, brief=brief))
    write_frame(outputs[1], times_frame(design, outcomes))


def joined(pieces: list[str], output: str) -> None:
    """As text, so that no number is rounded twice."""
    frames = [pd.read_csv(piece, dtype=str, keep_default_na=False) for piece in pieces]
    write_frame(output, pd.concat(frames))


def ranks(tables: list[tuple[Design, list[list[str]]]], output: str) -> None:
    frames = [ranks_frame(design, read_outcomes(cells)) for design, cells in tables]
    write_frame(output, pd.concat(frames))
