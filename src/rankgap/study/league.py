"""League tables, which set the methods against each other over groups of settings."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from rankgap.study.design import Design
from rankgap.study.monte_carlo import share

BINS = np.array([0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1])


def league_frame(groups: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each method's scores in each group of `accuracy.csv`'s rows, if it ran on all the group.

    The ranges' coverage and width come last, and only where some method states a range.
    """
    methods = pd.concat(groups.values())["method"].unique()
    scores, ranges = [pd.DataFrame(index=pd.Index(methods, name="method"))], []
    for group, part in groups.items():
        by_method = part.assign(variance=part["standard_error"] ** 2).groupby("method")
        count = by_method.size()
        whole = count == count.max()
        columns = {
            "mean": by_method["accuracy"].mean(),
            "standard_error": np.sqrt(by_method["variance"].sum()) / count,
            "worst": by_method["accuracy"].min(),
            "unanswered": by_method["share_unanswered"].mean(),
        }
        scores.append(pd.DataFrame(columns)[whole].add_prefix(f"{group}_"))
        if part["coverage"].notna().any():
            ranges.append(by_method[["coverage", "width"]].mean()[whole].add_prefix(f"{group}_"))
    return pd.concat([*scores, *ranges], axis="columns").reindex(scores[0].index).astype(float)


def calibration_frame(tables: Iterable[tuple[Design, Iterable[np.ndarray]]]) -> pd.DataFrame:
    """The probability stated for the chosen rank against the share right, in bins of the first.

    There are rows for each study, and for all of them together under the name "(all)".
    """
    pooled: dict[tuple[str, str], list[np.ndarray]] = {}
    for design, outcomes in tables:
        for (case, run, _), own in zip(design.cells(), outcomes, strict=True):
            own = own[np.isfinite(own["probability"])]
            pairs = np.column_stack([own["probability"], own["rank"] == case.setting.r0])
            for study in ("(all)", design.study):
                pooled.setdefault((study, run.name), []).append(pairs)
    rows = []
    for (study, method), parts in pooled.items():
        stated, right = np.concatenate(parts).T
        bins = np.digitize(stated, BINS[1:-1])
        for index in np.unique(bins):
            inside = bins == index
            scores = inside.sum(), stated[inside].mean(), *share(right[inside])
            rows.append((study, method, *BINS[index : index + 2], *scores))
    names = ["study", "method", "from", "to", "replicates", "stated", "right", "standard_error"]
    return pd.DataFrame(rows, columns=names).round(4)
