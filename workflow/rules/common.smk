import runpy
from pathlib import Path

# Not `workflow.basedir`, which is the importing workflow's folder when this one is a module.
RULES = Path(str(workflow.current_basedir))
runpy.run_path(str(RULES.parent / "load.py"))

from rankgap_workflow.plan import provenance
from rankgap_workflow.plan.datasets import Datasets
from rankgap_workflow.plan.folders import Folders
from rankgap_workflow.plan.jobs import Job, lift_rate_limit, spare_collector
from rankgap_workflow.plan.leagues import Leagues
from rankgap_workflow.plan.lrt_paper import LRTPaper
from rankgap_workflow.plan.progress import Display, warn_of_leftovers
from rankgap_workflow.plan.project import Project
from rankgap_workflow.plan.rank_paper import RankPaper

project = Project(workflow, config)
cluster, WORK = project.cluster, project.work
folders = Folders(project)
simulations = folders.simulations
rank_paper = RankPaper(project, folders)
lrt_paper = LRTPaper(project)
leagues = Leagues(project, folders)
datasets = Datasets(project)

OWN_FILES = [file for folder in folders.own for file in folder.files()] + datasets.files()
SECONDS = {
    "draw_noise": simulations.noise_seconds,
    "draw_spectra": simulations.spectra_seconds,
    "draw_matrices": simulations.matrices_seconds,
    "estimate_ranks": simulations.rank_seconds,
    "estimate_slow_ranks": simulations.rank_seconds,
    "draw_statistics": lrt_paper.seconds,
    "draw_exact_statistics": lrt_paper.seconds,
}
display = Display(workflow, SECONDS)

if workflow.modifier.is_main_snakefile():
    config.update(project.config)  # for the report
if workflow.is_main_process:
    warn_of_leftovers(project.root, OWN_FILES)


def category(wildcards):
    return Path(wildcards.folder).name or "Rank paper"


def figure(stem, caption, category=category):
    """A figure's outputs: a PDF to print, and a PNG that also goes in the report."""
    png = report(f"figures/{stem}.png", f"../report/{caption}.rst", category=category)
    return [f"figures/{stem}.pdf", png]


def heavy(stage, rule):
    """The group in which a rule's jobs are submitted to a cluster."""
    return cluster.group(stage, SECONDS[rule])


wildcard_constraints:
    folder=folders.pattern(),
    league="robustness|literature",
    study=r"[^/]+",
    name=r"[^/]+",
    H=r"[^/]+",
    c=r"[^/]+",
    lambda_r0=r"[^/]+",
    setting=r"[0-9a-f]+",
    source=r"[a-z]+",
    store="matrices|scaled",
    method=r"[^/]+",
    chunk=r"\d+-\d+",
