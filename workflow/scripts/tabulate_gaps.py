"""The values in the gap conditions, for every setting of the tables that ask for them."""

import pandas as pd

from rankgap.study.design import Design
from rankgap.study.gap_values import gap_frame

from .frames import write_frame


def main(output: str, tables: dict[str, Design]) -> None:
    write_frame(output, pd.concat(gap_frame(design, name) for name, design in tables.items()))
