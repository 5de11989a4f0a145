"""An estimator that is written in R. paper_section.yaml in this folder uses it."""

import io
import subprocess
from pathlib import Path

import numpy as np

from rankgap import Spectrum, method

SCRIPT = Path(__file__).with_suffix(".R")


@method("broken_stick", batched=True)
def broken_stick(spectrum: Spectrum, max_rank: int) -> np.ndarray:
    """The broken-stick rule. R starts once for the batch, and gets a line for each replicate."""
    lines = io.StringIO()
    np.savetxt(lines, np.atleast_2d(spectrum.values))
    command = ["Rscript", "--vanilla", SCRIPT, str(spectrum.p), str(max_rank)]
    done = subprocess.run(
        command, input=lines.getvalue(), stdout=subprocess.PIPE, text=True, check=True
    )
    return np.array(done.stdout.split(), int).reshape(spectrum.values.shape[:-1])
