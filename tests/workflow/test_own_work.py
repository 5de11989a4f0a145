"""Studies, estimators and data sets of the user's own."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import sparse
from scipy.io import mmwrite

import rankgap
from projects import ROOT
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting
from workflow.plan.shapes import bounds_of

EXAMPLE = "--configfile", "config/examples/own_study.yaml"


def test_the_worked_example(project, built):
    project.edit(EXAMPLE[1], "replicates: 200", "replicates: 10\n    against: lambda_r0")
    said = project.call(*EXAMPLE).stderr
    assert len(said.splitlines()) < 60
    assert "results/studies/small_samples" in said.splitlines()[-4]
    assert "rule estimate_ranks" in max(project.path.glob(".snakemake/log/*")).read_text()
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
    study = {"target": "robustness", "draws": "matrices", "scale": "auto", "methods": methods}
    other = {"target": "literature", "size": [60, 20], "r0": 2, "lambda_r0": 3, "replicates": 30}
    studies = {"mine": study | fields, "a": other | {"methods": ["bic", "auto"]}}
    project.write("config/literature.yaml", "studies: {b: {target: literature, extends: tiny}}")
    project.run("robustness", "literature", *project.configure(studies=studies))
    cells = pd.read_csv(project.path / "results/robustness/accuracy.csv", index_col="method")
    results = [rankgap.estimate(draw_rows(Setting.from_spec(fields), 1, i)) for i in range(6)]
    for name in ("auto", "bic"):
        assert round(6 * cells.loc[name, "mean_rank"]) == sum(r.ranks[name] for r in results)
    assert cells.loc["lrt", "share_unanswered"] == 1
    league = pd.read_csv(project.path / "results/robustness/league.csv", index_col="method")
    assert league.loc["auto", "new_mean"] == round(cells.loc["auto", "accuracy"], 4)
    ranges = [result.plausible for result in results]
    assert league.loc["auto", ["new_coverage", "new_width"]].tolist() == pytest.approx(
        np.mean([(low <= 2 <= high, high - low + 1) for low, high in ranges], axis=0), abs=1e-4
    )

    league = pd.read_csv(project.path / "results/literature/league.csv", index_col="method")
    assert {"a_mean", "a_standard_error", "a_worst", "a_coverage", "b_mean"} <= set(league)
    bins = pd.read_csv(project.path / "results/literature/calibration.csv").query("study == 'a'")
    right = np.average(bins["right"], weights=bins["replicates"])
    assert right == pytest.approx(league.loc["auto", "a_mean"], abs=1e-3)
    assert len(list(project.path.glob("figures/literature/*.pdf"))) == 2


def test_a_data_set_runs_and_reruns_when_it_changes(project):
    data = project.path / "my data {1}.csv"
    shutil.copy(ROOT / "examples/sensors.csv", data)
    own = "studies", *project.configure(datasets=[data.name])
    assert project.run(*own) == {"estimate_dataset": 1}
    assert json.loads((project.path / "results/datasets/my_data_1.json").read_text())["rank"] == 4
    data.write_text(data.read_text() + "\n")
    assert project.pending(*own) == {"estimate_dataset": 1}
    said = project.call("studies", *project.configure(datasets=[])).stderr
    assert "may be stale: results/datasets/my_data_1.csv" in said


def test_a_data_set_takes_the_options_of_the_reader_and_of_estimate(fresh):
    rng = np.random.default_rng(0)
    age = rng.standard_normal((200, 1))
    rows = np.hstack([age, rng.standard_normal((200, 2))]) @ rng.standard_normal((3, 13))
    frame = pd.DataFrame(rows + 0.5 * rng.standard_normal((200, 13))).add_prefix("x")
    frame.iloc[:3, 0] = -7.5
    (fresh.path / "sub").mkdir()
    frame.to_csv(fresh.path / "sub/data.txt", sep="|", index=False)
    pd.DataFrame({"age": age[:, 0]}).to_csv(fresh.path / "sub/age.csv", index=False)
    entry = {"path": "data.txt", "sep": "|", "columns": "x0:x11", "missing": [-7.5]}
    entry |= {"covariates": "age.csv", "transform": "none", "correlation": "pearson"}
    fresh.write("sub/own.yaml", yaml.safe_dump({"datasets": [entry]}))
    own = "studies", "--configfile", "sub/own.yaml"
    fresh.run(*own)
    found = json.loads((fresh.path / "results/datasets/data.json").read_text())
    assert (found["rank"], len(found["columns"])) == (2, 12)
    assert any("3 missing cells" in note for note in found["notes"])
    (fresh.path / "sub/age.csv").touch()
    assert fresh.pending(*own) == {"estimate_dataset": 1}


def test_a_data_sets_memory_follows_its_shape(tmp_path):
    matrix = sparse.csr_array(([1.0], ([0], [0])), shape=(10_000, 12_000))
    sparse.save_npz(tmp_path / "a.npz", matrix)
    mmwrite(tmp_path / "a.mtx", matrix)
    assert [bounds_of(tmp_path / name)[1] for name in ("a.npz", "a.mtx")] == [10_000, 10_000]
    frame = pd.DataFrame(np.ones((3000, 40))).add_prefix("x")
    np.save(tmp_path / "b.npy", frame)
    frame.to_parquet(tmp_path / "b.parquet")
    frame.to_csv(tmp_path / "b.csv.gz", index=False)
    assert [bounds_of(path)[1] for path in tmp_path.glob("b.*")] == [40, 40, 40]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_paper_section_starts_r_once_for_each_setting_and_follows_its_script(fresh):
    own = "results/studies/banded_noise/ranks.csv", "--configfile"
    own += ("config/examples/paper_section.yaml",)
    fresh.edit(own[-1], "[0, 0.2, 0.4, 0.6]", "0.2")
    script = "config/examples/broken_stick.R"
    fresh.edit(script, "p <- arg", 'cat("x", file = "starts", append = TRUE)\np <- arg')
    fresh.run(*own)
    assert (fresh.path / "starts").read_text() == "xx"
    ranks = pd.read_csv(fresh.path / own[0]).groupby("method")["rank"]
    assert set(ranks.size()) == {400}
    assert ranks.median()["broken_stick"] >= 3
    fresh.edit(script, "> expected", ">= expected")
    assert fresh.pending(*own) == {"estimate_ranks": 2, "list_ranks": 1}


def test_the_other_released_configs_still_plan(fresh):
    shutil.copy(ROOT / "config/config.yaml", fresh.path / "config")
    files = "config/examples/rows_against_spectra.yaml", "config/lrt_full.yaml"
    assert fresh.pending("studies", "--configfile", *files)["estimate_slow_ranks"] >= 20


def test_labels_and_styles_rerun_no_simulation(project):
    project.write("own.mplstyle", "font.size: 8")
    jobs = project.pending(*project.configure(figures={"style": "own.mplstyle"}))
    assert {rule.split("_")[0] for rule in jobs} == {"plot"}
    jobs = project.pending(*project.configure(labels={"aic": "Akaike"}))
    assert {rule.split("_")[0] for rule in jobs} == {"plot", "format"}


def test_the_workflow_is_clean_and_serves_as_a_module(fresh, built, tmp_path_factory):
    assert fresh.call("--lint").returncode == 0
    outer = type(fresh)(tmp_path_factory.mktemp("outer"))
    outer.env = fresh.env
    outer.write(
        "Snakefile",
        f"""
        module rankgap:
            snakefile: "{fresh.path}/Snakefile"
            config: {{"seed": 1}}
            prefix: "inner"

        use rule * from rankgap as rankgap_*
        """,
    )
    own = "inner/results/tables/table_4.tex", "--force-use-threads"
    outer.run(*own)
    assert (outer.path / own[0]).read_text() == built.tables()["results/tables/table_4.tex"]
    assert outer.pending(*own) == {}
    assert not (outer.path / "results").exists()


def test_a_cluster_gets_few_submissions(fresh):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    shutil.copy(ROOT / "config/config.yaml", fresh.path / "config")
    done = fresh.call("--dry-run", "--profile", "profiles/slurm", cores=1)
    assert 4 <= done.stdout.count("Group job ") <= 20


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
    targets = [f"results/studies/mine/{name}" for name in ("accuracy.csv", "tables/table_1.tex")]
    own = *targets, *project.configure(**keys)
    project.run(*own)
    first, second = pd.read_csv(project.path / "results/studies/mine/accuracy.csv")["accuracy"]
    assert 0 < first < second == 1
    tex = (project.path / "results/studies/mine/tables/table_1.tex").read_text()
    assert r"50\% of $\lambda$ \textless{} \$x\_1\$" in tex
    assert project.pending() == {}  # another seed has not made the paper stale

    project.edit("first/helpers/__init__.py", "5", "66")
    project.edit("second/own.py", "np.ones", "np.zeros")
    assert project.pending(*own)["estimate_ranks"] == 2


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("__import__('sys').exit()", 'twice_the_mean.py", line'),
        ("__import__('os')._exit(0)", "died"),
    ],
)
def test_an_estimator_that_fails_or_exits_ends_the_run_and_shows_its_log(fresh, code, said):
    fresh.edit("config/examples/twice_the_mean.py", "/ spectrum.p", f"/ {code}")
    fresh.edit(EXAMPLE[1], "auto, bic, gic, ed, ", "")
    done = fresh.call("results/studies/small_samples/ranks.csv", *EXAMPLE, cores=1, timeout=120)
    assert done.returncode != 0
    assert said in done.stderr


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
