"""What every part of the plan shares."""

from functools import cache
from pathlib import Path
from typing import Any

from .chunks import Cost, cover, work_folder
from .cluster import Cluster
from .configuration import Config
from .stamps import Stamps
from .studies import read_laws


class Project:
    """The config, and the folder in which its outputs lie."""

    def __init__(self, workflow: Any, given: dict[str, Any]) -> None:
        last = list(map(Path, workflow.overwrite_configfiles))
        files = [file for file in map(Path, workflow.configfiles) if file not in last] + last
        self.config = Config(given, files, workflow.config_settings.config)
        self.config.load_own_code()
        self.laws, self.seed = read_laws(self.config), self.config["seed"]
        self.work = work_folder(self.seed)
        # A module's `prefix` reaches the rules' paths, but not those that are looked up here.
        self.root = Path(str(workflow.modifier.modify_path("results/", "output"))).parent
        self.stamp = Stamps(self.root, lambda: workflow.touch)
        self.cluster = Cluster(workflow, self.config.get("submission_seconds", 120))
        # Folders fill while the run goes on, and the plan must not move with them.
        self._cover = cache(cover)

    def chunks(self, folder: str, replicates: int, cost: Cost) -> list[str]:
        seconds = self.config.get("chunk_seconds", 30)
        return self._cover(self.root / folder, replicates, cost, seconds)


def figure_files(stem: str) -> list[str]:
    return [f"figures/{stem}.pdf", f"figures/{stem}.png"]
