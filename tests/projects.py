"""A private copy of the project with a tiny config, for tests that run Snakemake."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]


class Project:
    def __init__(self, path):
        self.path = path
        self.command = [sys.executable, "-m", "snakemake"]
        self.env = os.environ | {"PYTHONPATH": str(path / "src")}

    @classmethod
    def new(cls, path):
        for name in ("src", "workflow", "profiles", "config"):
            shutil.copytree(ROOT / name, path / name)
        shutil.copy(ROOT / "Snakefile", path)
        shutil.copy(ROOT / "tests/workflow/tiny.yaml", path / "config/config.yaml")
        (path / "config/literature.yaml").unlink(missing_ok=True)
        return cls(path)

    def copy(self, path):
        return Project(shutil.copytree(self.path, path / "a copy"))

    def call(self, *arguments, cores=2, **options):
        command = [*self.command, *arguments, "--cores", str(cores)]
        return subprocess.run(
            command, cwd=self.path, env=self.env, text=True, capture_output=True, **options
        )

    def run(self, *arguments, cores=2):
        """The number of jobs of each rule, apart from targets."""
        done = self.call(*arguments, cores=cores)
        assert done.returncode == 0, done.stderr[-3000:]
        jobs = re.findall(r"^([a-z]+_\w+) +(\d+)$", done.stdout + done.stderr, re.MULTILINE)
        return {rule: int(n) for rule, n in jobs if rule not in ("rank_paper", "lrt_paper")}

    def pending(self, *arguments):
        return self.run(*arguments, "--dry-run")

    def edit(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        (self.path / name).write_text(text.replace(old, new))

    def configure(self, **keys):
        """Arguments that lay these keys over the config."""
        (self.path / "own.yaml").write_text(yaml.safe_dump(keys, sort_keys=False))
        return "--configfile", "own.yaml"

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(textwrap.dedent(text))

    def tables(self):
        """The text of every table that should be reproducible."""
        files = [*self.path.glob("results/**/*.csv"), *self.path.glob("results/**/*.tex")]
        names = (str(file.relative_to(self.path)) for file in files)
        kept = (name for name in names if not re.search("run_time|^results/work/", name))
        return {name: (self.path / name).read_text() for name in kept}
