"""Every way in gives the same ranks on the same data and options."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import rankgap
from rankgap.cli.main import app
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting

FIELDS = {"n": 120, "p": 40, "r0": 4, "lambda_r0": 8, "blocks": 10, "units": 0.4}
METHODS, SEED, REPLICATES = ["auto", "bic", "ed", "act"], 1, 2
SCALES = {"auto": None, "true": True, "false": False}


def test_python_the_command_the_transformer_a_study_and_a_data_set_agree(fresh):
    pytest.importorskip("sklearn")
    draws = [draw_rows(Setting.from_spec(FIELDS), SEED, i) for i in range(REPLICATES)]
    for i, rows in enumerate(draws):
        np.save(fresh.path / f"{i}.npy", rows)
    given = {name: "auto" if scale is None else scale for name, scale in SCALES.items()}
    study = FIELDS | {"draws": "matrices", "methods": METHODS, "replicates": REPLICATES}
    study["tables"] = {name: {"scale": scale} for name, scale in given.items()} | {"unset": {}}
    entries = [
        {"path": "0.npy", "name": k, "scale": v, "methods": METHODS} for k, v in given.items()
    ]
    targets = [f"results/datasets/{name}.csv" for name in SCALES]
    targets += [f"results/studies/mine/{name}.csv" for name in ("ranks", "accuracy")]
    fresh.run(*targets, *fresh.configure(studies={"mine": study}, datasets=entries))
    ranks = pd.read_csv(fresh.path / targets[-2], dtype={"table": str})
    ranks = ranks.set_index(["table", "replicate", "method"]).sort_index()["rank"]

    python = {}
    for name, scale in SCALES.items():
        for i, rows in enumerate(draws):
            python[name, i] = rankgap.estimate(rows, methods=METHODS, scale=scale).ranks
            assert dict(ranks[name, i]) == python[name, i]
        flags = {None: [], True: ["--scale"], False: ["--no-scale"]}[scale]
        words = ["estimate", str(fresh.path / "0.npy"), "--json", "--method", ",".join(METHODS)]
        command = json.loads(CliRunner().invoke(app, words + flags).stdout)
        entry = pd.read_csv(fresh.path / f"results/datasets/{name}.csv", index_col="method")
        transformer = {m: rankgap.AutoPCA(m, scale=scale).fit(draws[0]).rank_ for m in METHODS}
        assert {row["method"]: row["rank"] for row in command["methods"]} == python[name, 0]
        assert dict(entry["rank"]) == transformer == python[name, 0]
    assert python["true", 0] != python["false", 0]
    for i in range(REPLICATES):
        assert dict(ranks["unset", i]) == python["false", i] | {"auto": python["auto", i]["auto"]}

    workflow = pd.read_csv(fresh.path / targets[-1]).select_dtypes("number").dropna(axis="columns")
    library = rankgap.run_study(study | {"seed": SEED})[workflow.columns]
    np.testing.assert_allclose(library.to_numpy(float), workflow, rtol=1e-8)
