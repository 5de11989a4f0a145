"""The commands `fit` and `compare`, their files, and the HTML page."""

import csv
import json
import re
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rankgap
from rankgap import pipeline
from rankgap.api.solving import summarise, write_report
from rankgap.cli.main import main
from rankgap.report.paragraph import METHODS, REFERENCES, ROTATIONS

NAMES = [
    "<b>",
    "=1+1",
    "</table><script>x()</script>",
    "$\\frac$",
    "[red]",
    "@SUM(A1)",
    "größe",
    "a&b",
]


def survey():
    rng = np.random.default_rng(0)
    cells = np.repeat(rng.standard_normal((300, 2)), 6, axis=1) + rng.standard_normal((300, 12))
    rows = pd.Index([f"=row{i}" for i in range(300)], name="id")
    return pd.DataFrame(cells, rows, [*NAMES, "w", "x", "y", "z"])


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run a command in a folder that holds x.csv. Returns the exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    survey().to_csv("x.csv")

    def call(command):
        monkeypatch.setattr(sys, "argv", ["rankgap", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return call


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.addresses = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def test_fit_prints_and_saves_what_the_library_returns(run):
    code, printed, _ = run("fit x.csv --k 2 --rotation promax --out a/b")
    expected = rankgap.fit(survey(), 2, rotation="promax")
    assert code == 0
    assert all(name in printed for name in NAMES)
    for name in ("loadings", "scores", "factor_correlations", "correlation"):
        assert np.allclose(pd.read_csv(f"a/b/{name}.csv", index_col=0), getattr(expected, name))
    assert json.loads(run("fit x.csv --k 2 --json")[1])["rmsea"] == pytest.approx(expected.rmsea)


def test_no_saved_cell_is_a_formula(run):
    run("fit x.csv --out o")
    cells = [
        cell
        for path in Path("o").glob("*.csv")
        for row in csv.reader(path.read_text("utf-8-sig").splitlines())
        for cell in row
    ]
    assert {"'=1+1", "'@SUM(A1)", "'=row7", "größe"} <= set(cells)
    assert [cell for cell in cells if cell.startswith(("=", "@", "+"))] == []


def test_a_second_run_replaces_only_its_own_files(run):
    run("fit x.csv --out o")
    survey().corr().to_csv("r.csv")
    assert run("fit r.csv --n 300 --k 1 --out o")[0] == 0
    assert pd.read_csv("o/loadings.csv").shape == (12, 2)
    assert not Path("o/scores.csv").exists()  # it belonged to the other solution
    Path("o/scores.csv").write_text("mine")
    before = {path: path.read_bytes() for path in Path("o").iterdir()}
    code, _, error = run("fit x.csv --out o")
    assert (code, "scores.csv" in error) == (2, True)
    assert {path: path.read_bytes() for path in Path("o").iterdir()} == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fit x.csv --report x.csv", ".html"),
        ("fit x.csv --report no/r.html", "existing folder"),
        ("fit x.csv --out x.csv/o", "is a file"),
        ("fit x.csv --k 11 --extraction ml", "--extraction pca"),
        ("compare x.csv --ks 3-1", "ranges"),
        ("compare x.csv --ks 1-999999999", "rank 12"),
    ],
)
def test_bad_input_gets_one_line(run, command, cause):
    before = Path("x.csv").read_bytes()
    code, printed, error = run(command)
    assert (code, printed, error.count("\n")) == (2, "", 1)
    assert cause in error
    assert Path("x.csv").read_bytes() == before


def test_compare_takes_lists_and_ranges(run):
    result = json.loads(run("compare x.csv --ks 0-2,4 --json")[1])
    assert [row["k"] for row in result["rows"]] == [0, 1, 2, 4]
    assert (result["rank"], result["rows"][0]["eigenvalue"]) == (2, None)
    assert "RMSEA (90% CI)" in run("compare x.csv")[1]


@pytest.mark.parametrize("command", ["fit", "compare"])
def test_the_page_is_self_contained_and_names_stay_text(run, monkeypatch, command):
    calls, prepare = [], pipeline.prepare
    monkeypatch.setattr(pipeline, "prepare", lambda *a, **k: calls.append(1) or prepare(*a, **k))
    assert run(f"{command} x.csv --report r.html")[0] == 0
    page = Parsed(Path("r.html").read_text("utf-8"))
    assert set(NAMES) <= set(page.texts)
    assert not page.tags & {"b", "script", "link"}
    assert [address[:11] for address in page.addresses] == ["data:image/"]
    assert len(calls) == 1


def test_a_notebook_shows_the_same_views(tmp_path):
    summary = summarise(survey())
    write_report(tmp_path / "r.html", survey(), seed=0, eigenvalues=None, p=None, progress=None)
    assert summary._repr_html_() in (tmp_path / "r.html").read_text("utf-8")
    assert set(NAMES) <= set(Parsed(summary.solution._repr_html_()).texts)


def test_the_paragraph_states_the_analysis_and_cites_what_it_lists():
    answers = (survey() > 0).astype(int)
    summary = summarise(answers, 2, rotation="varimax", correlation="polychoric")
    for fact in ("300 observations of 12", "tetrachoric", "varimax", summary.solution.fit_text()):
        assert fact in summary.paragraph
    years = re.findall(r", (\d{4})\)", summary.paragraph)
    assert sorted(years) == sorted(re.search(r"\((\d{4})\)", r)[1] for r in summary.references)
    for phrase in (*METHODS.values(), *ROTATIONS.values()):
        assert sum(f"{cited})" in phrase for cited in REFERENCES) == 1


@pytest.mark.parametrize("shape", [(200, 10), (12, 400), (5, 2)])
def test_noise_of_any_shape_gets_a_page(shape):
    summary = summarise(np.random.default_rng(0).standard_normal(shape))
    assert "there are no loadings" in summary._repr_html_()
    assert "nan" not in " ".join(Parsed(summary._repr_html_()).texts).lower().split()
