"""Run the estimators on one of the user's files."""

import json
from typing import Any

from rankgap.api.counting import estimate
from rankgap.core.files import write_text
from rankgap.io.read import read_table
from rankgap.report.plots.style import save
from scripts import own_estimators
from scripts.frames import write_frame

READING = {"transpose", "header", "decimal", "drop", "sheet"}
ESTIMATING = {"n", "methods", "max_rank", "scale", "options"}


def main(outputs: list[str], spec: dict[str, Any], estimators: list[str], seed: int) -> None:
    for file in estimators:
        own_estimators.load(file)
    table = read_table(
        spec["path"], square="n" in spec, **{k: spec[k] for k in READING & spec.keys()}
    )
    result = estimate(table, seed=seed, **{k: spec[k] for k in ESTIMATING & spec.keys()})
    csv, summary, *figures = outputs
    write_frame(csv, result.to_frame())
    write_text(summary, json.dumps(result.to_dict(), indent=2) + "\n")
    save(result.plot(), *figures)
