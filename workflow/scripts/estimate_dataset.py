"""Run the estimators on one of the user's files."""

import json
from typing import Any

from rankgap.api.counting import estimate
from rankgap.core.files import write_text
from rankgap.io.read import read_table
from rankgap.report.plots.style import save

from .frames import write_frame

READING = {"transpose", "header", "decimal", "drop", "sheet", "columns", "missing", "sep", "layer"}
ESTIMATING = {"n", "methods", "max_rank", "scale", "options"}
ESTIMATING |= {"missing", "transform", "covariates", "correlation"}


def main(outputs: list[str], spec: dict[str, Any], seed: int) -> None:
    reading = {key: spec[key] for key in READING & spec.keys()}
    estimating = {key: spec[key] for key in ESTIMATING & spec.keys()}
    if "columns" in spec:  # the reader chooses, and none of its choice is to be set aside
        estimating["columns"] = "*"
        if spec["columns"] in ("*", ["*"]):
            del reading["columns"]
    table = read_table(spec["path"], square="n" in spec, **reading)
    result = estimate(table, seed=seed, **estimating)
    csv, summary, *figures = outputs
    write_frame(csv, result.to_frame())
    write_text(summary, json.dumps(result.to_dict(), indent=2) + "\n")
    save(result.plot(), *figures)
