"""Ctrl-C, `RunOptions.terminate` and the time limit end a run, during which other threads go on."""

import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import tyke
from small_models import X, Y, affine, endless

FEED = {"x": np.eye(200, dtype=np.float32)}


def endless_session(limit_ms=60_000):
    options = tyke.SessionOptions()
    options.add_session_config_entry("tyke.time_limit_ms", str(limit_ms))
    return tyke.InferenceSession(endless().SerializeToString(), options)


def test_another_thread_terminates_a_run():
    options = tyke.RunOptions()
    threading.Timer(0.2, setattr, [options, "terminate", True]).start()
    with pytest.raises(tyke.RunFailed, match="cancelled"):
        endless_session().run(None, FEED, options)
    session = tyke.InferenceSession(affine().SerializeToString())
    with pytest.raises(tyke.RunFailed, match="cancelled"):
        session.run(None, {"x": X}, options)
    options.terminate = False
    np.testing.assert_equal(session.run(["y"], {"x": X}, options), [Y])


def interrupt_soon(handler):
    """In a child, since the tests' own main thread belongs to pytest."""
    script = f"""if True:
        import os, signal, threading, test_stopping
        signal.signal(signal.SIGINT, {handler})
        session = test_stopping.endless_session(2000)
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        session.run(None, test_stopping.FEED)
    """
    return subprocess.run([sys.executable, "-c", script], cwd=os.path.dirname(__file__), capture_output=True, text=True)


def test_ctrl_c_stops_a_run():
    done = interrupt_soon("signal.default_int_handler")
    assert done.returncode == -signal.SIGINT
    assert "KeyboardInterrupt" in done.stderr and "time limit" not in done.stderr


def test_a_handler_that_raises_nothing_does_not_fail_the_run():
    done = interrupt_soon("lambda *_: print('handled')")
    assert done.stdout == "handled\n"
    assert "RunFailed" in done.stderr and "time limit" in done.stderr


def test_run_async():
    outcomes, finished = [], threading.Semaphore(0)
    session = tyke.InferenceSession(affine().SerializeToString())
    for feed in ({"x": X}, {}):
        session.run_async(["y"], feed, lambda *outcome: (outcomes.append(outcome), finished.release()), "mine")
        assert finished.acquire(timeout=60)
    np.testing.assert_equal(outcomes[0], ([Y], "mine", ""))
    assert "missing" in outcomes[1][2]
