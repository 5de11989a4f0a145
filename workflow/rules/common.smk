import re
import sys

sys.path.insert(0, f"{workflow.basedir}/workflow")

from scripts import own_estimators, provenance, stamps
from scripts.chunks import span, work_folder
from scripts.configuration import at, checked
from scripts.datasets import Datasets
from scripts.lrt_paper import LRTPaper
from scripts.outputs import Folder, RankPaper, figure_files
from scripts.read_studies import read_laws, read_studies
from scripts.simulations import Simulations
from scripts.workers import run_script

CONFIG = checked(config)
WORK = work_folder(CONFIG["seed"])
ESTIMATORS = CONFIG.get("estimators", [])
for file in ESTIMATORS:
    with at("estimators"):
        own_estimators.load(file)

laws = read_laws(CONFIG)
tables = read_studies(CONFIG, laws)
simulations = Simulations(sum(tables.values(), []), CONFIG["seed"], CONFIG["chunk_seconds"])
folders = {name: Folder(name, own, simulations) for name, own in tables.items()}
own_folders = [folder for name, folder in folders.items() if name.startswith("studies/")]
rank_paper = RankPaper(CONFIG["rank_paper"], laws, folders.get(""))
lrt_paper = LRTPaper(CONFIG)
datasets = Datasets(CONFIG)


wildcard_constraints:
    folder=r"(?:robustness/|studies/[^/]+/)?",
    name=r"[^/]+",
    H=r"[^/]+",
    c=r"[^/]+",
    lambda_r0=r"[^/]+",
    setting=r"[0-9a-f]+",
    source=r"[a-z]+",
    method=r"[^/]+",
    chunk=r"\d+-\d+",


def own_files():
    return [file for folder in own_folders for file in folder.files()] + datasets.files()


def one_of(kind):
    """A pattern for the names of one kind of output, such as "gap_figures", in any folder."""
    names = {name for folder in folders.values() for name in getattr(folder, kind)}
    return "|".join(map(re.escape, sorted(names))) or "(?!)"


def folder_stamp(script):
    return lambda wildcards: folders[wildcards.folder].stamp(script)


def category(wildcards):
    return wildcards.folder.removeprefix("studies/").strip("/") or "Rank paper"


def figure(stem, caption, category=category):
    """A figure's outputs: a PDF to print, and a PNG that also goes in the report."""
    png = report(f"figures/{stem}.png", f"../report/{caption}.rst", category=category)
    return [f"figures/{stem}.pdf", png]


rule renew_stamp:
    output:
        "results/work/stamps/{name}/{digest}",
    localrule: True
    run:
        stamps.renew(output[0])
