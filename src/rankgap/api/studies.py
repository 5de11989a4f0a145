"""`run_study`: a simulation study without the workflow."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rankgap.core.checks import whole_number
from rankgap.errors import InputError
from rankgap.study.cases import read_law
from rankgap.study.engine import run_design
from rankgap.study.read import DEFAULTS, normalised, read_design, tables_of
from rankgap.study.scores import accuracy_frame
from rankgap.theory.laws import PAPER_LAWS


def run_study(study: Mapping[str, Any]) -> pd.DataFrame:
    """Score methods on simulated data, with the numbers that the workflow gives for that seed.

    It runs on one core and keeps nothing. The workflow runs in parallel, reuses earlier work, and
    also writes tables and figures.

    Parameters
    ----------
    study : mapping
        The keys of one entry under ``studies`` in a config, as `config/README.md` lists them.
        Lists are crossed, and a list as a method's option is swept. It may also hold ``seed``
        (2024 by default), ``replicates`` (500) and ``noise_laws``.

    Returns
    -------
    pandas.DataFrame
        The rows of ``accuracy.csv``: one for each table, setting and method.

    See Also
    --------
    generator : Register a model to draw from.
    method : Register an estimator to score.

    Examples
    --------
    >>> import rankgap
    >>> study = {"size": [100, 40], "r0": 2, "lambda_r0": [1.2, 20], "methods": ["bic"]}
    >>> rankgap.run_study(study | {"replicates": 20})[["lambda_r0", "method", "accuracy"]]
       lambda_r0 method  accuracy
    0        1.2    bic       0.0
    1       20.0    bic       1.0
    """
    if not isinstance(study, Mapping):
        raise InputError('Give the study as a mapping, such as {"size": [100, 40], "r0": 0, ...}.')
    keys = DEFAULTS | normalised(study)
    seed, own_laws = whole_number("seed", keys.pop("seed"), 0), keys.pop("noise_laws", {})
    if not (isinstance(own_laws, dict) and all(type(law) is dict for law in own_laws.values())):
        raise InputError('noise_laws maps names to laws, as in {"two": {"atoms": [0.5, 1]}}.')
    laws = PAPER_LAWS | {name: read_law(name, spec) for name, spec in own_laws.items()}
    designs = [read_design("study", name, own, laws) for name, own in tables_of(keys).items()]
    frames = [accuracy_frame(design, run_design(design, seed)) for design in designs]
    return pd.concat(frames, ignore_index=True)
