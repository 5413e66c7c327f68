"""The tools' defaults that depend on where they run."""

import os
from pathlib import Path

BUILT_PROGRAM = str(Path(__file__).resolve().parents[2] / "build" / "rookery")
PROCESSORS = len(os.sched_getaffinity(0))  # a job scheduler grants fewer than the machine has
