import os
import resource
import shutil
import signal
import subprocess
import time

import pytest


def finished(project):
    return {file: file.stat().st_mtime_ns for file in project.path.glob("results/work/**/*.np?")}


@pytest.mark.parametrize(("after", "records"), [(1, "kept"), (6, "deleted"), (11, "kept")])
def test_a_killed_run_resumes_to_the_same_tables(fresh, built, after, records):
    run = subprocess.Popen(
        [*fresh.command, "--cores", "2"],
        cwd=fresh.path,
        env=fresh.env,
        start_new_session=True,
        stderr=subprocess.DEVNULL,
    )
    while len(finished(fresh)) < after:
        assert run.poll() is None
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    before = finished(fresh)
    if records == "deleted":
        shutil.rmtree(fresh.path / ".snakemake")
    fresh.call("--unlock")
    fresh.run()
    assert fresh.tables() == built.tables()
    redone = [file for file, stamp in before.items() if file.stat().st_mtime_ns != stamp]
    assert len(redone) <= 2  # those whose jobs were still open


def test_a_full_disk_leaves_no_half_written_file(project, built):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    picture = project.path / "figures/figure_1.png"
    whole = picture.read_bytes()
    picture.unlink()
    assert project.call("figures/figure_1.png", preexec_fn=limit).returncode != 0
    assert not picture.exists()
    shutil.rmtree(project.path / ".snakemake")
    project.run()
    assert picture.read_bytes() == whole
