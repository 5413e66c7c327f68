"""`rookery.label_dataset`, on a Ray cluster of this machine alone."""

import os
import subprocess
import sys
import tempfile

import pyarrow as pa
import pyarrow.parquet as pq

import rookery
from tool_support import TOOLS

ROWS = 400
JOB = """
import sys, ray, rookery
ray.init(address="local", num_cpus=2, num_gpus=2, include_dashboard=False, _temp_dir=sys.argv[1],
         object_store_memory=100_000_000)
assert ray.util.get_node_ip_address() == "127.0.0.1"
rows = ray.data.read_parquet("in.parquet").repartition(8)
rookery.label_dataset(rows, batch_rows=50, depth=2, engine=sys.argv[2]).write_parquet("out")
"""
# The first engine to start takes a row and then kills the worker that started it.
ENGINE = """#!/bin/sh
echo "$CUDA_VISIBLE_DEVICES" >> "$HOME/gpus"
if mkdir "$HOME/killed" 2>/dev/null; then read -r row; kill -9 $PPID; exit; fi
CUDA_VISIBLE_DEVICES= exec "$REAL_ENGINE" "$@"
"""


def test_every_row_comes_out_once_though_a_worker_is_killed(program, tmp_path):
    fens = ["startpos", "6k1/5ppp/8/8/8/8/8/R5K1 w - -", "junk", "startpos moves e4"]
    table = pa.table({"n": range(ROWS), "fen": fens * (ROWS // len(fens))})
    pq.write_table(table, tmp_path / "in.parquet")
    engine = tmp_path / "engine"
    engine.write_text(ENGINE)
    engine.chmod(0o755)
    # Without this file Ray asks cloud metadata servers where it runs, even with statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    environment = os.environ | {
        "HOME": str(tmp_path),
        "PYTHONPATH": str(TOOLS),
        "REAL_ENGINE": str(program),
        "CUDA_VISIBLE_DEVICES": "0,1",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # keeps to the loopback address, on Linux too
    }
    with tempfile.TemporaryDirectory() as sockets:  # whose paths must be short
        command = [sys.executable, "-c", JOB, sockets, engine]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=300)
    expected = rookery.label(table, depth=2, device="cpu", engine=program)
    assert pq.read_table(tmp_path / "out").sort_by("n").to_pylist() == expected.to_pylist()
    gpus = (tmp_path / "gpus").read_text().split()
    assert len(gpus) >= 2
    assert set(gpus) <= {"0", "1"}
