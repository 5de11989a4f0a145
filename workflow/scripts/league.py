"""The league table: each method's accuracy on the paper's settings and on the new ones."""

import numpy as np
import pandas as pd

from scripts.frames import read_frame, write_frame


def main(source: str, output: str, paper_keys: set[str]) -> None:
    """A method is scored on a group of settings only if it was run on all of them."""
    cells = read_frame(source)
    league = pd.DataFrame(index=pd.Index(cells["method"].unique(), name="method"))
    in_paper = cells["key"].isin(paper_keys)
    for group, part in (("paper", cells[in_paper]), ("new", cells[~in_paper])):
        by_method = part.assign(variance=part["standard_error"] ** 2).groupby("method")
        count = by_method.size()
        scores = pd.DataFrame(
            {
                "mean": by_method["accuracy"].mean(),
                "standard_error": np.sqrt(by_method["variance"].sum()) / count,
                "worst": by_method["accuracy"].min(),
                "unanswered": by_method["share_unanswered"].mean(),
            }
        )
        league = league.join(scores[count == count.max()].add_prefix(f"{group}_"))
    write_frame(
        output,
        league.sort_values("new_mean", ascending=False, kind="stable").round(4).reset_index(),
    )
