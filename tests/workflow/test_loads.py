"""A job depends on what it really loads, though nothing is declared and workers are reused."""

import shutil

import pandas as pd
import pytest

from projects import Project

HEAD = "import importlib, json, subprocess, sys\nfrom pathlib import Path\nimport rankgap\n"
ESTIMATORS = {
    "lazy": "from package import one\n    return one()",
    "elsewhere": "sys.path.append('far')\n    return importlib.import_module('helper').ONE",
    "called": "return 1",
    "caller": "return rankgap.estimate(eigenvalues=s.values, n=s.n, p=s.p, methods='called').ranks['called']",  # noqa: E501
    "constants": "return json.loads(Path('constants.json').read_text())['one']",
    "cached": "import shared\n    return shared.one()",
    "cached_too": "import shared\n    return shared.one()",
    "declared": "return int(subprocess.check_output('cat hidden.txt', shell=True))",
}
FILES = {
    "code/package/__init__.py": "from .inner import one",
    "code/package/inner.py": "def one():\n    return 1",
    "far/helper.py": "ONE = 1",
    "constants.json": '{"one": 1}',
    "code/shared.py": "from functools import cache\none = cache(lambda: int(open('one').read()))",
    "one": "1",
    "hidden.txt": "1",
    "code/models.py": """
        import rankgap

        @rankgap.generator("first")
        def first(rng, *, n, p, r0):
            return 1 * rng.standard_normal((n, p))

        @rankgap.generator("second")
        def second(rng, *, n, p, r0):
            return rng.standard_normal((n, p)) * 2
        """,
}
QUIET = {"size": [30, 8], "r0": 0, "replicates": 2}
TARGETS = [f"results/studies/{name}/accuracy.csv" for name in ("own", "models")]
ARGUMENTS = *TARGETS, "--configfile", "own.yaml"


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    project = Project.new(tmp_path_factory.mktemp("loaded"))
    for name, body in ESTIMATORS.items():
        project.write(
            f"code/{name}.py", f"{HEAD}@rankgap.method('{name}')\ndef f(s, q):\n    {body}"
        )
    for name, text in FILES.items():
        project.write(name, text)
    files = [f"code/{name}.py" for name in ESTIMATORS]
    files[-1] = {"path": files[-1], "reads": ["hidden.txt"]}
    models = {"model": ["first", "second"], "draws": "matrices", "methods": ["auto", "edge", "er"]}
    studies = {"own": QUIET | {"methods": list(ESTIMATORS)}, "models": QUIET | models}
    project.configure(estimators=files, generators=["code/models.py"], studies=studies)
    project.run(*ARGUMENTS, cores=1)
    shutil.rmtree(project.path / ".snakemake")
    return project


def stale(project):
    """The methods whose ranks would be computed again, and the models that would be redrawn."""
    done = project.call(*ARGUMENTS, "--dry-run")
    assert done.returncode == 0, done.stderr
    lines = [line for line in done.stdout.splitlines() if line.strip().startswith("output:")]
    ranks = sorted(line.split("/")[-2] for line in lines if "ranks/" in line)
    return ranks, [line.split("/")[4] for line in lines if "/seed1/matrices/" in line]


def test_each_edit_reruns_the_jobs_that_load_it_and_no_others(loaded, tmp_path):
    project = loaded.copy(tmp_path)
    assert stale(project) == ([], [])
    for name in ("code/package/inner.py", "constants.json", "code/called.py"):
        project.edit(name, "1", "2")
    assert stale(project) == (["called", "caller", "constants", "lazy"], [])
    for name in ("far/helper.py", "one", "hidden.txt"):
        project.edit(name, "1", "2")
    assert stale(project) == (sorted(ESTIMATORS), [])
    project.run(*ARGUMENTS)
    assert set(pd.read_csv(project.path / TARGETS[0])["mean_rank"]) == {2}


def test_weights_rerun_only_the_jobs_that_run_auto(loaded, tmp_path):
    project = loaded.copy(tmp_path)
    with (project.path / "src/rankgap/auto/weights.npz").open("ab") as file:
        file.write(b"0")
    assert stale(project) == (["auto", "auto"], [])


def test_editing_a_generator_redraws_only_its_own_settings(loaded, tmp_path):
    project = loaded.copy(tmp_path)
    project.edit("code/models.py", "1 *", "3 *")
    assert stale(project) == (["auto", "edge", "er"], ["first"])
