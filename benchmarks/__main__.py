"""python -m benchmarks [SECTION]...: prints a Markdown table, and fails if answers differ."""

import importlib
import sys

# Commands go first: a child process starts with its parent's peak memory on its record.
SECTIONS = (
    "workflow",
    "commands",
    "library",
    "estimators",
    "factor_fit",
    "questionnaires",
    "diagnosis",
    "large",
    "paths",
)
# "atlas" runs only when it is named: it takes minutes, and 5 GB of memory and of disk.

print("| work | measured | ratio | target |\n|---|---|---|---|")
agree = True
for section in sys.argv[1:] or SECTIONS:
    for row in importlib.import_module(f"benchmarks.{section}").measure():
        print(row, flush=True)
        agree &= row.agree
sys.exit(not agree)
