"""Studies, estimators and data sets of the user's own."""

import json
import shutil
import subprocess
import sys

import pandas as pd

import rankgap
from projects import ROOT
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting

EXAMPLE = "--configfile", "config/examples/own_study.yaml"


def test_the_worked_example(project, built):
    project.edit(EXAMPLE[1], "replicates: 200", "replicates: 10")
    project.run(*EXAMPLE)
    table = pd.read_csv(project.path / "results/studies/small_samples/tables/table_1.csv")
    assert list(table.columns[-5:]) == ["auto", "bic", "gic", "ed", "twice_the_mean"]
    assert table["gic"].iloc[-1].endswith("(T)")
    assert (project.path / "figures/studies/small_samples/table_1_accuracy.pdf").exists()
    assert built.tables().items() <= project.tables().items()

    project.edit("config/examples/twice_the_mean.py", "times * mean", "mean * times")
    jobs = project.pending(*EXAMPLE)
    assert jobs["estimate_ranks"] == 10
    assert not any(rule.startswith(("draw", "estimate_slow")) for rule in jobs)


def test_methods_that_redraw_rows_agree_with_the_library_and_rank_in_a_league(project):
    fields = {"model": "factor", "n": 60, "p": 20, "r0": 2, "lambda_r0": 2, "missing": 0.05}
    methods = ["auto", "signflip", "bic", "lrt"]
    study = {"target": "robustness", "draws": "matrices", "scale": True, "methods": methods}
    project.run("robustness", *project.configure(studies={"mine": study | fields}))
    cells = pd.read_csv(project.path / "results/robustness/accuracy.csv", index_col="method")
    results = [rankgap.estimate(draw_rows(Setting.from_spec(fields), 1, i)) for i in range(6)]
    for name in ("auto", "bic"):
        assert round(6 * cells.loc[name, "mean_rank"]) == sum(r.ranks[name] for r in results)
    assert cells.loc["lrt", "share_unanswered"] == 1
    league = pd.read_csv(project.path / "results/robustness/league.csv", index_col="method")
    assert league.loc["auto", "new_mean"] == round(cells.loc["auto", "accuracy"], 4)


def test_a_data_set_runs_and_reruns_when_it_changes(project):
    data = project.path / "my data {1}.csv"
    shutil.copy(ROOT / "examples/sensors.csv", data)
    own = "studies", *project.configure(datasets=[data.name])
    assert project.run(*own) == {"estimate_dataset": 1}
    assert json.loads((project.path / "results/datasets/my_data_1.json").read_text())["rank"] == 4
    data.write_text(data.read_text() + "\n")
    assert project.pending(*own) == {"estimate_dataset": 1}


WRAPPED = """
import numpy as np
import rankgap
from helpers import LIMIT

@rankgap.method("{name}", batched=True)
@np.errstate(divide="ignore")
def function(spectrum, max_rank):
    if np.any(spectrum.values[..., 0] > LIMIT):
        raise rankgap.CannotAnswer("too strong")
    return np.ones(spectrum.values.shape[:-1], int)
"""


def test_wrapped_estimators_with_helpers_of_one_name(project):
    for name, limit in (("first", 5), ("second", 99)):
        (project.path / name / "helpers").mkdir(parents=True)
        (project.path / name / "helpers/__init__.py").write_text(f"LIMIT = {limit}")
        (project.path / name / "own.py").write_text(WRAPPED.format(name=name))
    study = {"size": [40, 8], "spikes": [5], "methods": ["first", "second"], "replicates": 30}
    study |= {"caption": "50% of \u03bb < $x_1$"}
    keys = {"seed": 7, "estimators": ["first/own.py", "second/own.py"], "studies": {"mine": study}}
    own = "studies", *project.configure(**keys)
    project.run(*own)
    first, second = pd.read_csv(project.path / "results/studies/mine/accuracy.csv")["accuracy"]
    assert 0 < first < second == 1
    tex = (project.path / "results/studies/mine/tables/table_1.tex").read_text()
    assert r"50\% of $\lambda$ \textless{} \$x\_1\$" in tex
    assert project.pending() == {}  # another seed has not made the paper stale

    project.edit("first/helpers/__init__.py", "5", "66")
    project.edit("second/own.py", "np.ones", "np.zeros")
    assert project.pending(*own)["estimate_ranks"] == 2


def test_a_failing_estimator_shows_its_log(project):
    project.edit("config/examples/twice_the_mean.py", "/ spectrum.p", "/ spectrum.nothing")
    project.edit(EXAMPLE[1], "auto, bic, gic, ed, ", "")
    done = project.call("studies", *EXAMPLE)
    assert done.returncode != 0
    assert 'twice_the_mean.py", line' in done.stderr


def test_the_report_and_the_record_of_the_run(project):
    project.run("--report", "report.html")
    assert "The gap conditions." in (project.path / "report.html").read_text()
    (record,) = (json.loads(file.read_text()) for file in project.path.glob("results/runs/*.json"))
    assert record["seed"] == record["config"]["seed"] == 1
    assert "numpy" in record["packages"]
    assert record["blas"][0]["version"]


def test_reproduce_passes_its_arguments_on(project, tmp_path):
    command = [sys.executable, "-m", "rankgap", "reproduce", "out here"]
    arguments = ["results/gap_values.csv", "--cores", "1", "--config", "seed=7"]
    subprocess.run([*command, *arguments], cwd=tmp_path, env=project.env, check=True)
    (record,) = tmp_path.glob("out here/results/runs/*.json")
    assert json.loads(record.read_text())["seed"] == 7
    assert len(pd.read_csv(tmp_path / "out here/results/gap_values.csv")) == 2
