"""Run each from the repository's root as `python -m benchmarks.<name>`. docs/benchmarks.md has the method."""

import os

# Before onnxruntime and numpy are imported, as the `remnant` command does.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
