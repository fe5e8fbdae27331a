"""Run each from the repository's root as `python -m benchmarks.<name>`. docs/benchmarks.md has the method."""

import os

# Before onnxruntime is imported, as the `remnant` command does.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
