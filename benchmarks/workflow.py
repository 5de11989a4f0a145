"""The workflow against plain NumPy, against an empty workflow, and at ten times the size."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.stats import ortho_group
from threadpoolctl import threadpool_limits

from benchmarks.timing import ROOT, Row, faster, fastest, usage, within
from rankgap.simulate.entries import entry_sampler
from rankgap.theory.laws import PAPER_LAWS

SNAKEMAKE = (sys.executable, "-m", "snakemake", "--cores", "2")
OURS = (*SNAKEMAKE, "--snakefile", ROOT / "Snakefile")
EMPTY = """
rule all:
    input: expand("out/{{i}}", i=range({jobs}))

rule one:
    output: touch("out/{{i}}")
"""


def population(cell, rng):
    noise = PAPER_LAWS[cell.H].sample(cell.p - cell.r0, rng)
    return np.sqrt(np.append(cell.lambda_r0 + rng.random(cell.r0), noise))


def entries(cell, rng):
    name = cell.variant.removeprefix("entries=") if "entries" in cell.variant else "normal"
    return entry_sampler(name)(rng, (cell.n, cell.p))


def literal(cell, rng):
    """The paper's Steps 1-3, and the sample covariance's eigenvalues."""
    gamma = ortho_group.rvs(cell.p, random_state=rng)
    x = entries(cell, rng) @ ((gamma * population(cell, rng)) @ gamma.T)
    return np.linalg.eigvalsh(np.cov(x, rowvar=False))


def direct(cell, rng):
    """No rotation, and the smaller Gram matrix."""
    x = entries(cell, rng) * population(cell, rng)
    x -= x.mean(axis=0)
    return np.linalg.eigvalsh(x.T @ x if cell.n > cell.p else x @ x.T)


def extrapolated(draw, cells, replicates):
    """CPU seconds on one thread to draw all the spectra, from a few replicates of each setting."""
    rng, total = np.random.default_rng(0), 0.0
    with threadpool_limits(1):
        for cell in cells.itertuples():
            draw(cell, rng)
            start = time.process_time()
            for _ in range(replicates):
                draw(cell, rng)
            total += (time.process_time() - start) * cell.replicates / replicates
    return total


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder, work = Path(name), "`snakemake rank_paper`, CPU"
        used = usage(*OURS, "rank_paper", "--forceall", cwd=folder)
        cells = pd.read_csv(folder / "results/accuracy.csv", keep_default_na=False)
        cells = cells.drop_duplicates(["table", "setting"])
        agree = pd.read_csv(folder / "results/reproduction.csv")["agrees"].all()
        yield faster(work, "literal draws", used.cpu, extrapolated(literal, cells, 2), 22.7, agree)
        yield faster(work, "direct NumPy draws", used.cpu, extrapolated(direct, cells, 8), 2.7)
        busy = used.cpu / used.wall
        yield Row(
            "its wall time", f"{used.wall:.0f} s", f"{busy:.2f} cores busy", "1.8", busy > 1.8
        )
        yield Row("its largest process", f"{used.peak:.2f} GB", "", "1 GB", used.peak < 1)

        jobs = len(list(folder.rglob("work/logs/**/*.log")))
        idle = fastest(*OURS, "rank_paper", cwd=folder, runs=3)
        (folder / "empty/out").mkdir(parents=True)
        (folder / "empty/Snakefile").write_text(EMPTY.format(jobs=jobs))
        for i in range(jobs):
            (folder / f"empty/out/{i}").touch()
        empty = fastest(*SNAKEMAKE, cwd=folder / "empty", runs=3)
        yield within(f"nothing to do, {jobs} jobs", "empty workflow", idle, empty, 3)

    base = own_study(4, 500)
    for work, more in [("replicates", own_study(4, 5000)), ("settings", own_study(40, 500))]:
        yield within(f"a study at ten times the {work}, CPU", "before", more.cpu, base.cpu, 10)
        yield within("its largest process", "before", more.peak, base.peak, 10, "GB")


def own_study(settings, replicates):
    study = {
        "noise": "H1",
        "size": [400, 150],
        "r0": 3,
        "lambda_r0": [2 + i / 10 for i in range(settings)],
        "methods": ["aic", "gic", "ic2", "ed"],
        "replicates": replicates,
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "own.yaml").write_text(yaml.safe_dump({"studies": {"own": study}}))
        return usage(*OURS, "studies", "--configfile", "own.yaml", cwd=folder)
