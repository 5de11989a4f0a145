"""The command line, from the start of Python to its end."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import ROOT, fastest, sample, usage, within

RANKGAP = Path(sys.executable).with_name("rankgap")


def python(code, runs=7):
    return fastest(sys.executable, "-c", code, runs=runs)


def measure():
    yield within(
        "`rankgap --help`", "import NumPy", fastest(RANKGAP, "--help"), python("import numpy"), 2
    )
    imports = python("import pandas, scipy.linalg")
    small = ROOT / "examples/sensors.csv"
    for command, limit in [("estimate", 2), ("lrt", None)]:
        ours = fastest(RANKGAP, command, small)
        yield within(
            f"`rankgap {command}`, 240 x 40", "import pandas, scipy.linalg", ours, imports, limit
        )
    ours = fastest(RANKGAP, "gaps", "--n", "500", "--p", "200", "--spike", "3")
    yield within("`rankgap gaps --spike`", "import pandas, scipy.linalg", ours, imports)

    with tempfile.TemporaryDirectory() as folder:
        text, mapped = Path(folder, "x.csv"), Path(folder, "x.npy")
        np.savetxt(text, sample(100_000, 100), fmt="%.6g", delimiter=",")
        floor = (
            f"import numpy, pandas; x = pandas.read_csv({str(text)!r}, header=None).to_numpy();"
            "numpy.linalg.eigvalsh(x.T @ x)"
        )
        ours = fastest(RANKGAP, "estimate", text, runs=2)
        yield within(
            "`rankgap estimate`, 100000 x 100 CSV", "pandas and floor", ours, python(floor, 2), 2
        )

        loadings, rng = sample(5, 200) / 3, np.random.default_rng(0)
        with mapped.open("wb") as file:
            header = {"descr": "<f8", "fortran_order": False, "shape": (1_000_000, 200)}
            np.lib.format.write_array_header_1_0(file, header)
            for _ in range(100):
                signal = rng.standard_normal((10_000, 5)) @ loadings
                (signal + rng.standard_normal(signal.shape)).tofile(file)
        used, work = usage(RANKGAP, "estimate", mapped), "`rankgap estimate`, 1000000 x 200 `.npy`"
        floor = f"import numpy; x = numpy.load({str(mapped)!r}); numpy.linalg.eigvalsh(x.T @ x)"
        yield within(work, "load and floor", used.wall, python(floor, 1))
        yield within(
            "its peak memory", "the file", used.peak, mapped.stat().st_size / 1e9, 0.5, "GB"
        )
