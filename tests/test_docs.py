"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys

import pytest
import yaml

from projects import ROOT, Project

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page):
    code = "\n".join(blocks(page, "python"))
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert page.name != "README.md" or done.stdout.startswith("4 4 factors (")


def test_config_examples_run(tmp_path):
    project = Project.new(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    keys = yaml.safe_load("\n".join(blocks(ROOT / "docs/own-study.md", "yaml")))
    project.run("studies", *project.configure(**keys))
    assert len((tmp_path / "results/studies/mine/tables/table_1.csv").read_text().splitlines()) == 7
    assert (tmp_path / "figures/datasets/unscaled.png").exists()


def test_links_lead_to_files():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\(([^)#:]+)[^)]*\)", page.read_text())
    ]
    assert len(links) > 20
    assert [link for link in links if not link.exists()] == []
