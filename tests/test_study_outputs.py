"""A study's tables and figures."""

import shutil
import subprocess

import pandas as pd
import pytest
from matplotlib.colors import to_hex

from rankgap.report.latex import for_latex
from rankgap.report.plots import curves, gaps, heat_maps
from rankgap.report.plots.labels import Labels, for_plot
from rankgap.report.plots.style import Look, save
from rankgap.report.study_tables import MEASURES, Layout
from rankgap.study.engine import run_design
from rankgap.study.read import read_design
from rankgap.study.scores import accuracy_frame, times_frame
from rankgap.theory.gaps import Regime
from rankgap.theory.laws import PAPER_LAWS

CRITERIA = ["aic", "bic", "gic", "pc1", "ic1", "pc2", "ic2", "pc3", "ic3"]
KEYS = {"model": "factor", "size": [30, 10], "r0": 2, "replicates": 6, "methods": CRITERIA}
KEYS |= {"lambda_r0": [2, 4, 6, 8, 9], "column_correlation": [0, 0.2, 0.4]}
KEYS |= {"entries": ["t5", "normal", "gamma(2)"], "options": {"pc1": {"noise": [0.5, 1]}}}
CAPTION = "Größe ≥ 5 & 50% «Wałęsa» č — 数据 λ_1 $x$ \\input{a} \\(\\sum_i x_i\\)"


@pytest.fixture(scope="module")
def study():
    design = read_design("s", "1", KEYS, PAPER_LAWS)
    outcomes = run_design(design, 1)
    return design, accuracy_frame(design, outcomes), times_frame(design, outcomes)


def test_text_stays_text_and_marked_mathematics_is_set():
    assert for_latex(r"5% of $x_1$ é \(x_1\)") == r"5\% of \$x\_1\$ é $x_1$"
    assert for_plot(r"$5 \(x_1\) \(\nonsense\)") == r"\$5 $x_1$ \nonsense"


def test_a_table_has_each_cell_with_its_error(study):
    design, scores, _ = study
    frame, tex = Layout(design, "c", "tab:x", Labels({"gic": "Ours"})).measure("rmse", scores)
    cell = scores.query("setting == 7 and method == 'pc1(noise=0.5)'").iloc[0]
    row = frame.set_index("setting").loc[7]
    assert (row["pc1(noise=0.5)"], row["pc1(noise=0.5)_se"]) == (cell["rmse"], cell["rmse_se"])
    for part in (f"{cell['rmse']:.2f} ({cell['rmse_se']:.2f})", "Ours", "noise = 0.5", "{tab:x}"):
        assert part in tex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_large_tables_compile_and_fit_the_page_unshrunk(study, tmp_path):
    design, scores, times = study
    labels = Labels({"aic": "[Ünï] #1, with a very long name", "t5": "a long value " * 4})
    tables = [
        Layout(design, CAPTION, name, labels).measure(name, times if name == "run_time" else scores)
        for name in MEASURES
    ]
    (tmp_path / "all.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\renewcommand{\resizebox}[3]{\sbox0{#3}\ifdim\wd0>1.05\textwidth\errmessage{wide}\fi"
        r"\makebox[0pt]{\usebox0}}\begin{document}\listoftables"
        + "\\clearpage".join(tex for _, tex in tables)
        + r"\end{document}"
    )
    for _ in range(2):
        command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "all.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        log = (tmp_path / "all.log").read_text(errors="replace")
        assert done.returncode == 0, log[-1500:]
    assert "too large" not in log


def colours(figure):
    legends = [legend for part in (figure, *figure.subfigs) for legend in part.legends]
    pairs = (pair for x in legends for pair in zip(x.texts, x.legend_handles, strict=True))
    return {text.get_text().split()[0]: to_hex(line.get_color()) for text, line in pairs}


def test_curves_have_few_lines_and_each_method_its_colour(study):
    design, scores, _ = study
    figure = curves.curves(scores, design, "lambda_r0", Labels())
    assert max(len(axes.lines) for axes in figure.axes) <= 5
    assert "column correlation = 0.2" in figure.axes[1].get_title()
    conditions = gaps.panels({("H1", Regime(PAPER_LAWS["H1"], 90, 30)): [3]}, Labels())
    for name in ("AIC", "BIC", "GIC"):
        assert colours(figure)[name] == colours(conditions)[name]


def test_a_curve_along_an_option_holds_its_scores():
    keys = {"lambda_r0": 4, "column_correlation": 0, "entries": "normal", "methods": ["pc1", "er"]}
    design = read_design("s", "1", KEYS | keys, PAPER_LAWS)
    scores = accuracy_frame(design, run_design(design, 1))
    first = curves.curves(scores, design, "noise", Labels()).axes
    own = scores.query("setting == 1 and method.str.startswith('pc1')")["accuracy"]
    drawn = [(list(line.get_xdata()), list(line.get_ydata())) for a in first for line in a.lines]
    assert ([0.5, 1], list(own)) in drawn


def test_the_look_comes_from_the_keys_over_the_style_file(tmp_path):
    (tmp_path / "own.mplstyle").write_text("font.size: 7\nfigure.figsize: 3, 5")
    with Look(width=4, font="serif", style=str(tmp_path / "own.mplstyle")).applied():
        figure = gaps.explained("H1", Regime(PAPER_LAWS["H1"], 90, 30), [3], Labels())
        save(figure, tmp_path / "figure.pdf")
    label = figure.axes[0].xaxis.label
    assert (*figure.get_size_inches(), label.get_size(), *label.get_family()) == (4, 5, 7, "serif")
    assert figure.get_suptitle().startswith("Noise H1, $n$ = 90, $p$ = 30")


def test_the_league_explains_its_empty_cells(study):
    design, scores, _ = study
    other = read_design("t", "1", KEYS | {"methods": ["act"], "draws": "matrices"}, PAPER_LAWS)
    cells = scores.query("method == 'gic'")
    cells = pd.concat([cells, cells.assign(study="t", method="act")])
    tables = [(design, "a"), (other, "b")]
    figure = heat_maps.by_table(cells, tables, ["gic", "act"], ["act"], Labels())
    assert [text.get_text() for text in figure.axes[0].texts][1:3] == ["n/a", "\u2013"]
    assert "n/a: the method needs more than the eigenvalues" in figure.get_supxlabel()
