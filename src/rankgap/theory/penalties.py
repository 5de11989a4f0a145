"""Bai and Ng's three penalties, which the estimators and their gap conditions share."""

import math


def bai_ng_penalty(number: int, n: int, p: int) -> float:
    """The penalty for each factor in PC1 and IC1, PC2 and IC2, or PC3 and IC3."""
    m, rate = min(n, p), (n + p) / (n * p)
    return (rate * math.log(1 / rate), rate * math.log(m), math.log(m) / m)[number - 1]
