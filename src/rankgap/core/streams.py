"""Random streams and digests that depend on content alone, never on order or core count."""

import hashlib
import json
from typing import Any

import numpy as np


def digest(*content: Any) -> str:
    """A short hexadecimal hash of JSON-like content."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def stream(seed: int, key: str, replicate: int) -> np.random.Generator:
    """The generator for one replicate of whatever the digest `key` identifies."""
    entropy = np.random.SeedSequence(seed, spawn_key=(int(key, 16), replicate))
    return np.random.Generator(np.random.SFC64(entropy))  # a quarter faster than the default
