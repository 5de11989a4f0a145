"""A record of what a run was made with."""

import json
import platform
from datetime import UTC, datetime
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_info

from rankgap.core.files import write_text


def record(config: dict[str, Any]) -> None:
    """Write the config, seed, package versions and BLAS to results/runs/<time>.json."""
    now = datetime.now(UTC)
    blas = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    run = {
        "started": now.isoformat(timespec="seconds"),
        "seed": config["seed"],
        "python": platform.python_version(),
        "platform": platform.platform(),
        "blas": [
            {k: pool.get(k) for k in ("internal_api", "version", "architecture")} for pool in blas
        ],
        "packages": dict(sorted((d.name, d.version) for d in distributions() if d.name)),
        "config": config,
    }
    folder = Path("results/runs")
    folder.mkdir(parents=True, exist_ok=True)
    write_text(folder / f"{now:%Y%m%dT%H%M%S.%f}.json", json.dumps(run, indent=2) + "\n")
