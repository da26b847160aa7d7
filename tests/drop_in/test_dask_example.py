"""examples/python/score_with_dask.py, on two worker processes of this machine."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import onnx
from distributed import Client, LocalCluster

from harness import REPOSITORY
from small_models import affine

EXAMPLE = [sys.executable, REPOSITORY / "examples/python/score_with_dask.py"]


def test_no_row_is_lost_with_a_worker(tmp_path):
    rows = np.random.default_rng(0).standard_normal((3001, 3), np.float32)
    np.save(tmp_path / "rows.npy", rows)
    onnx.save(affine(), tmp_path / "model.onnx")
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        options = ["--scheduler", cluster.scheduler_address, "--batch", "4"]
        command = [*EXAMPLE, "model.onnx", "rows.npy", "scores.npy", *options]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as example:
            victim, process = min(client.run(os.getpid).items())
            while client.run(lambda dask_worker: dask_worker.state.executed_count, workers=[victim])[victim] < 20:
                assert example.poll() is None, example.stderr.read()
                time.sleep(0.01)
            assert not (tmp_path / "scores.npy").exists()
            os.kill(process, signal.SIGKILL)
            progress = example.communicate(timeout=300)[1]
        assert example.returncode == 0, progress
        assert victim not in client.scheduler_info()["workers"]
    assert "3001/3001" in progress
    np.testing.assert_array_equal(np.load(tmp_path / "scores.npy"), 2 * rows + np.float32([10, 20, 30]))
