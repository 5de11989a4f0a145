"""200,000 cells by 20,000 genes: in memory, and from a file of four times the memory allowed."""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

import rankgap
from benchmarks.large import cells, described, with_rank
from benchmarks.timing import Row, within

SHAPE, LEVEL, MINUTES = (200_000, 20_000), -3.95, 5

# The child reads its own peak, as the system would count its parent's too.
FROM_FILE = """
import json, re, sys, rankgap
steps = set()
result = rankgap.estimate(rankgap.read_table(sys.argv[1]), progress=steps.add)
passes = {step.split()[1] for step in steps if step.startswith("pass")}
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps([result.rank, result.detectable, len(passes), int(peak) * 1024]))
"""


def write_h5ad(path, counts):
    """In double precision with long indices, as large files often are."""
    import h5py
    import pandas as pd
    from anndata.io import write_elem

    with h5py.File(path, "w") as file:
        for name, size in zip(("obs", "var"), counts.shape, strict=True):
            index = pd.Index(np.arange(size).astype(str), dtype=object)
            write_elem(file, name, pd.DataFrame(index=index))
        group = file.create_group("X")
        group.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0"})
        group.attrs["shape"] = counts.shape
        for name, dtype in (("data", "f8"), ("indices", "i8"), ("indptr", "i8")):
            group.create_dataset(name, data=getattr(counts, name), dtype=dtype)


def measure():
    counts = cells(*SHAPE, LEVEL)
    work = f"`estimate`, counts {described(counts)}"
    tracemalloc.start()
    start, used = time.perf_counter(), time.process_time()
    result = rankgap.estimate(counts)
    wall, cpu = time.perf_counter() - start, time.process_time() - used
    extra = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    measured = f"{wall:.0f} s ({cpu:.0f} CPU-seconds)"
    yield with_rank(Row(work, measured, "", f"{MINUTES} minutes", wall <= 60 * MINUTES), result)
    size = counts.data.nbytes + counts.indices.nbytes
    yield within("memory beside that matrix", "the matrix", extra / 1e9, size / 1e9, 1.5, "GB")

    with tempfile.TemporaryDirectory() as folder:
        write_h5ad(path := Path(folder, "cells.h5ad"), counts)
        del counts
        megabytes = math.floor(path.stat().st_size / 4 / 2**20)
        start, used = time.perf_counter(), sum(os.times()[2:4])
        printed = subprocess.check_output(
            [sys.executable, "-c", FROM_FILE, path],
            env=os.environ | {"SLURM_MEM_PER_NODE": str(megabytes)},
        )
        wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - used
    (rank, detectable, passes, peak), cap = json.loads(printed), megabytes * 2**20
    yield Row(
        f"the same from an .h5ad file of {4 * cap / 1e9:.1f} GB, allowed {cap / 1e9:.2f} GB",
        f"{peak / 1e9:.2f} GB; {passes} passes, {wall:.0f} s ({cpu:.0f} CPU-seconds); rank {rank}",
        f"{peak / cap:.2f} times",
        "1 times",
        peak <= cap,
        (rank, detectable) == (result.rank, result.detectable),
    )
