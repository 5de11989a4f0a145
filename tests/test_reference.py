"""Every public name has a docstring whose examples run, and the reference page follows them."""

import inspect
import subprocess
import sys

import pytest
from numpydoc.docscrape import NumpyDocString

import rankgap
from projects import ROOT


@pytest.mark.parametrize("name", [*rankgap.__all__, "AutoPCA"])
def test_a_public_name_is_documented(name):
    thing = getattr(rankgap, name)
    doc = NumpyDocString(inspect.getdoc(thing))
    assert doc["Summary"]
    assert any(line.startswith(">>>") for line in doc["Examples"])
    assert not doc["References"] or "http" in "".join(doc["References"])
    if inspect.isfunction(thing):
        described = {key.strip(" *") for item in doc["Parameters"] for key in item.name.split(",")}
        assert described >= inspect.signature(thing).parameters.keys()
        assert doc["Returns"]


def test_the_examples_run():
    """In a process of their own, since some register a method or a generator."""
    skipped = ["--ignore=src/rankgap/__main__.py", "--ignore=src/rankgap/train/fitting.py"]
    command = [sys.executable, "-m", "pytest", "--doctest-modules", "src", *skipped, "-q"]
    done = subprocess.run(command, cwd=ROOT, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout[-3000:]


def test_the_page_is_current():
    made = subprocess.check_output([sys.executable, "docs/make_reference.py"], cwd=ROOT, text=True)
    assert (ROOT / "docs/reference.md").read_text() == made, "run `make reference`"
