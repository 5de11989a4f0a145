"""Run this file to make its folder importable as `rankgap_workflow`, wherever it lies."""

import importlib.util
import sys
from pathlib import Path

if "rankgap_workflow" not in sys.modules:
    spec = importlib.util.spec_from_file_location(
        "rankgap_workflow", Path(__file__).with_name("__init__.py")
    )
    assert spec is not None
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
