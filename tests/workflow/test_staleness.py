"""Only stale outputs rebuild, and all of them do."""

import shutil

import pytest

DRAWS = {"draw_noise", "draw_spectra", "draw_matrices", "draw_statistics", "draw_exact_statistics"}
RATIOS = "src/rankgap/methods/ratios.py"


def forget(project):
    shutil.rmtree(project.path / ".snakemake")


def test_a_second_run_does_nothing_even_after_a_comment_or_a_docstring(project):
    project.edit("src/rankgap/core/spectrum.py", '"""The one type', '"""The only type')
    project.edit("src/rankgap/core/spectrum.py", '"""The numerical rank', '"""The rank')
    project.edit(RATIOS, "import numpy as np", "import numpy as np  # a comment")
    assert "Nothing to be done" in project.call().stderr


@pytest.mark.parametrize("records", ["kept", "deleted"])
def test_editing_an_estimator_reruns_only_its_estimates(project, records):
    if records == "deleted":
        forget(project)
    project.edit(RATIOS, "TIE * top", "2 * TIE * top")
    jobs = project.pending()
    assert jobs["estimate_ranks"] == 2
    assert "summarise_accuracy" in jobs
    assert not DRAWS & jobs.keys()


def test_a_new_method_computes_only_its_own_cells(project):
    project.edit("config/config.yaml", "[aic, er]", "[aic, ed, er]")
    jobs = project.pending()
    assert jobs["estimate_ranks"] == 2
    assert not DRAWS & jobs.keys()


def test_a_new_spike_reuses_the_noise_and_changes_no_other_cell(project):
    def cells():
        lines = (project.path / "results/accuracy.csv").read_text().splitlines()
        return {line.split(",", 3)[3] for line in lines}

    before = cells()
    project.edit("config/config.yaml", "[3, 6]\n    methods", "[2, 3.0, 6]\n    methods")
    jobs = project.run()
    assert (jobs["draw_spectra"], jobs["estimate_ranks"]) == (1, 2)
    assert DRAWS & jobs.keys() == {"draw_spectra"}
    assert before < cells()


def test_restyling_reruns_only_plots(project):
    project.edit("src/rankgap/report/plots/style.py", '"font.size": 9', '"font.size": 10')
    jobs = project.pending()
    assert len(jobs) >= 4
    assert all(rule.startswith("plot_") for rule in jobs)


def test_a_fresh_clone_does_not_trust_committed_tables(project):
    forget(project)
    shutil.rmtree(project.path / "results/work")
    assert "draw_noise" in project.pending("results/tables/table_4.tex")
    jobs = project.pending()
    assert (
        DRAWS | {"summarise_accuracy", "tabulate_gaps", "format_table", "plot_lrt"} <= jobs.keys()
    )


def test_going_back_to_a_seed_restores_its_tables(project, built):
    project.run("--config", "seed=2")
    assert project.tables() != built.tables()
    forget(project)
    assert not DRAWS & project.run().keys()
    assert project.tables() == built.tables()


def test_tables_ignore_cores_and_chunks(fresh, built):
    assert fresh.run("--config", "chunk_seconds=0.004", cores=1)["draw_noise"] > 1
    assert fresh.tables() == built.tables()


def test_more_replicates_reuse_those_drawn(project):
    drawn = {file: file.stat().st_mtime_ns for file in project.path.glob("results/work/**/0-6.np?")}
    project.run("rank_paper", "--config", "replicates=10")
    assert drawn == {file: file.stat().st_mtime_ns for file in drawn}
    assert {file.stem for file in project.path.glob("results/work/seed1/noise/**/*.npy")} == {
        "0-6",
        "6-10",
    }
    assert project.pending("rank_paper", "--config", "replicates=10") == {}


def test_code_behind_a_packages_init_counts(project):
    with (project.path / "src/rankgap/pipeline/answers.py").open("a") as file:
        file.write("EDITED = True\n")
    jobs = project.pending()
    assert jobs["estimate_ranks"] == 5
    assert "draw_noise" not in jobs


def test_touch_sticks_and_later_edits_still_count(project):
    project.edit(RATIOS, "TIE * top", "2 * TIE * top")
    project.run("--touch")
    assert project.pending() == {}
    project.edit(RATIOS, "2 * TIE * top", "3 * TIE * top")
    assert project.pending()["estimate_ranks"] == 2


def test_an_edit_that_is_undone_after_a_dry_run_costs_nothing(project):
    project.edit(RATIOS, "TIE * top", "2 * TIE * top")
    assert project.pending()
    project.edit(RATIOS, "2 * TIE * top", "TIE * top")
    assert project.pending() == {}


def test_one_table_or_figure_costs_only_its_own_settings(fresh):
    jobs = fresh.pending("results/tables/table_8.tex")
    assert jobs == {"draw_matrices": 1, "estimate_ranks": 1, "score_table": 1, "format_table": 1}
    assert "draw_matrices" not in fresh.pending("figures/table_4_accuracy.pdf")


def test_deleting_the_work_folder_does_not_hide_later_edits(project):
    shutil.rmtree(project.path / "results/work")
    assert project.pending()["estimate_ranks"] == 5
