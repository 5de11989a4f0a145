import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import rankgap
from rankgap.cli.main import main
from rankgap.methods.registry import METHODS
from samples import factor_data


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run the command in a folder that holds x.csv. Returns the exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(factor_data(150, 20, 2)).add_prefix("v").to_csv("x.csv", index=False)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["rankgap", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return call


def test_json_is_the_python_result(run):
    code, out, err = run("estimate", "x.csv", "--json", "--method", "ic2", "--method", "ed")
    expected = rankgap.estimate(factor_data(150, 20, 2), methods=["ic2", "ed"])
    found = json.loads(out)
    assert (code, err) == (0, "")
    assert [found[key] for key in ("rank", "ranks", "n", "p")] == [2, expected.ranks, 150, 20]


def test_the_table_states_n_and_p_and_keeps_names_as_text(run):
    names = {"[red]": 1, "$x$": 2, "=A1": 3, "[/b]": 4}
    pd.read_csv("x.csv").assign(**names).to_csv("names.csv", index=False)
    code, out, _ = run("estimate", "names.csv", "--plot", "names.png")
    assert code == 0
    assert "n = 150 observations, p = 20 variables" in out
    assert all(name in out for name in names)


def test_variables_in_rows(run):
    pd.read_csv("x.csv").T.add_prefix("sample").to_csv("genes.csv")
    assert json.loads(run("estimate", "genes.csv", "--transpose", "--json")[1])["n"] == 150


def test_a_matrix_needs_n_and_eigenvalues_need_p(run):
    correlation = pd.read_csv("x.csv").corr()
    correlation.to_csv("r.csv")
    np.savetxt("values.txt", np.linalg.eigvalsh(correlation))
    assert "--n" in run("estimate", "r.csv")[2]
    assert run("estimate", "r.csv", "--n", "150")[1].startswith("2 factors")
    assert run("estimate", "values.txt", "--n", "150", "--p", "20")[1].startswith("2 factors")


def test_lrt_tests_one_k_or_each_in_turn(run):
    assert json.loads(run("lrt", "x.csv", "--k", "2", "--json")[1])["df"] == (18**2 - 22) // 2
    assert run("lrt", "x.csv")[1] == f"{rankgap.lrt(factor_data(150, 20, 2))}\n"


def test_methods_lists_every_one(run):
    assert {row["method"] for row in json.loads(run("methods", "--json")[1])} == set(METHODS)
    assert "gavish_donoho" in run("methods")[1]


def test_gaps_plans(run):
    assert run("gaps", "--n", "400", "--p", "100")[1].startswith(
        "A spike is identifiable above 1.5"
    )
    plan = json.loads(run("gaps", "--n", "400", "--p", "100", "--spike", "3", "--json")[1])
    assert plan["methods"][0]["verdict"] == "right"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["estimate", "absent.csv"], "absent.csv"),
        (["estimate", "x.csv", "--method", "nope"], "unknown method"),
        (["estimate", "x.csv", "--plot", "x.csv"], ".png"),
        (["estimate", "x.csv", "--plot", "no/such.png"], "existing folder"),
        (["lrt", "x.csv", "--k", "19"], "too large"),
        (["gaps", "--n", "50", "--p", "9", "--noise", "H9"], "H9"),
        (["reproduce", "x.csv"], "not a folder"),
    ],
)
def test_bad_input_is_one_line_on_standard_error(run, arguments, message):
    code, out, err = run(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_failed_plot_leaves_the_old_one(run, monkeypatch, tmp_path):
    def half(self, file, **options):
        file.write(b"half")
        raise OSError("No space left on device")

    (tmp_path / "old.png").write_bytes(b"whole")
    monkeypatch.setattr(Figure, "savefig", half)
    assert run("estimate", "x.csv", "--plot", "old.png")[0] == 1
    assert (tmp_path / "old.png").read_bytes() == b"whole"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old.png", "x.csv"]


def test_standard_input(run, tmp_path):
    command = [sys.executable, "-m", "rankgap", "estimate", "-", "--json"]
    done = subprocess.run(command, input=(tmp_path / "x.csv").read_bytes(), capture_output=True)
    assert json.loads(done.stdout)["rank"] == 2


def test_help_does_not_load_numpy():
    code = "import sys, rankgap.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_preparing_options_reach_both_commands(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(factor_data(150, 20, 2).cumsum(0)).add_prefix("v").round(4)
    frame = frame.mask(rng.random(frame.shape) < 0.005, -777.5).assign(site=["a", "b"] * 75)
    frame.to_csv("y.csv", index=False, sep="|")
    flags = (
        "y.csv --columns 3:12 --missing -777.5 --transform diff --covariates site --sep | --json"
    )
    same = {"columns": "v2:v11", "missing": -777.5, "transform": "diff", "covariates": "site"}
    found, expected = (
        json.loads(run("estimate", *flags.split())[1]),
        rankgap.estimate(frame, **same),
    )
    assert (found["n"], found["columns"]) == (148, list(frame.columns[2:12]))
    assert np.allclose(found["eigenvalues"], expected.eigenvalues)
    test = json.loads(run("lrt", *flags.split(), "--k", "2")[1])
    assert test["statistic"] == pytest.approx(rankgap.lrt(frame, 2, **same).statistic)


def test_a_doubtful_code_names_the_flag_that_settles_it(run):
    answers = np.random.default_rng(0).choice([-1, 1, 2, 3, 4, 5], (200, 8))
    pd.DataFrame(answers).add_prefix("q").to_csv("q.csv", index=False)
    code, _, err = run("estimate", "q.csv")
    assert (code, "--missing -1 if it does, or --missing keep" in err) == (2, True)
    assert "Filled" in run("estimate", "q.csv", "--missing", "-1")[1]
    assert run("estimate", "q.csv", "--missing", "keep")[1].startswith("0 factors")


def test_a_report_is_saved_beside_the_printed_answer(run, tmp_path):
    assert run("estimate", "x.csv", "--report", "r.html")[1].startswith("2 factors")
    assert "v19" in (tmp_path / "r.html").read_text()


def test_a_name_that_the_outputs_encoding_lacks_is_escaped(run):
    pd.read_csv("x.csv").rename(columns={"v0": "年龄"}).to_csv("named.csv", index=False)
    command = [sys.executable, "-m", "rankgap", "estimate", "named.csv"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert (done.returncode, rb"\u5e74\u9f84" in done.stdout) == (0, True)
