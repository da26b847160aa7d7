#!/usr/bin/env python3
"""Scores the rows of a .npy file with a model, on Dask's workers, and saves its first output as another.

Each worker loads the model once. If one dies, the scheduler gives its batches to the others.
"""

import argparse
import os
import pickle
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
from distributed import Client, Worker, WorkerPlugin, as_completed, get_worker
from tqdm import tqdm

import tyke


class Scorer(WorkerPlugin):
    """Dask sends a plug-in to every worker, also to those that join later."""

    name = "tyke-scorer"

    def __init__(self, session: tyke.InferenceSession) -> None:
        self.pickled = pickle.dumps(session)  # so that only workers load it, and not the scheduler

    def setup(self, worker: Worker) -> None:
        self.session = pickle.loads(self.pickled)


def score_batch(start: int, rows: np.ndarray) -> tuple[int, np.ndarray]:
    session = get_worker().plugins[Scorer.name].session  # type: ignore[attr-defined]
    [scores] = session.run([session.get_outputs()[0].name], {session.get_inputs()[0].name: rows})
    if len(scores) != len(rows):
        raise ValueError(f"the model gave {len(scores)} results for {len(rows)} rows")
    return start, scores


def score(client: Client, session: tyke.InferenceSession, rows: np.ndarray, path: Path, batch: int) -> None:
    """Only a few batches for each thread are in flight, so the data may be larger than any machine's memory."""
    client.register_plugin(Scorer(session))
    starts = range(0, len(rows), batch)
    waiting = (client.submit(score_batch, at, np.array(rows[at : at + batch]), pure=False) for at in starts)
    in_flight = as_completed(list(islice(waiting, 4 * max(sum(client.nthreads().values()), 1))))
    results = None
    with tqdm(total=len(rows), unit="row") as progress:
        for future in in_flight:
            start, scores = future.result()
            if results is None:
                results = np.lib.format.open_memmap(path, "w+", scores.dtype, (len(rows), *scores.shape[1:]))
            results[start : start + len(scores)] = scores
            progress.update(len(scores))
            in_flight.update(list(islice(waiting, 1)))
    if results is not None:
        results.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("rows", type=Path, help="a .npy file, whose first axis counts the rows")
    parser.add_argument("scores", type=Path, help="the .npy file to write")
    parser.add_argument("--scheduler", help="its address; by default a cluster is started on this machine")
    parser.add_argument("--batch", type=int, default=256, help="rows in each task")
    options = parser.parse_args()
    try:
        rows = np.load(options.rows, mmap_mode="r")
        # Dask runs a task on each core, so each task keeps to one thread.
        session = tyke.InferenceSession(options.model, tyke.SessionOptions(intra_op_num_threads=1))
    except (OSError, ValueError, tyke.Error) as error:
        parser.error(str(error))
    if rows.ndim == 0 or len(rows) == 0 or options.batch < 1:
        parser.error("there must be at least one row, and one in each batch")

    client = Client(options.scheduler) if options.scheduler else Client(host="127.0.0.1", dashboard_address=None)
    with client, tempfile.TemporaryDirectory(dir=options.scores.parent) as folder:
        score(client, session, rows, Path(folder, "scores.npy"), options.batch)
        os.replace(Path(folder, "scores.npy"), options.scores)


if __name__ == "__main__":
    main()
