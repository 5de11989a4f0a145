"""Reading and writing results, so that equal numbers give equal bytes."""

import numpy as np
import pandas as pd

from rankgap.core.files import write_text

TEXT = dict.fromkeys(("study", "table", "H", "variant", "method", "gap", "key"), str)


def read_frame(path: str) -> pd.DataFrame:
    frame = pd.read_csv(path, dtype=TEXT, keep_default_na=False, na_values=[""])
    return frame.fillna(dict.fromkeys(TEXT.keys() & set(frame.columns), ""))


def write_frame(path: str, frame: pd.DataFrame) -> None:
    write_text(path, frame.to_csv(index=False, float_format="%.9g", lineterminator="\n"))


def read_outcomes(cells: list[list[str]]) -> list[np.ndarray]:
    """Each cell's chunks, joined."""
    return [np.concatenate([np.load(chunk) for chunk in chunks]) for chunks in cells]
