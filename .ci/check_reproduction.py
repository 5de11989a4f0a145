"""Fail unless every published cell and verdict is in results/reproduction.csv, and agrees."""

import sys

import pandas as pd

published = pd.read_csv("config/published/accuracy.csv")
ours = pd.read_csv("results/reproduction.csv")
cells, verdicts = ours["agrees"].sum(), ours["gap_agrees"].eq(True).sum()
print(f"{cells} of {len(published)} cells agree, {verdicts} of {published['gap'].count()} verdicts")
if (cells, verdicts) != (len(published), published["gap"].count()):
    sys.exit(ours[~ours["agrees"] | ours["gap_agrees"].eq(False)].to_string())
