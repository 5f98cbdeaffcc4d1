"""Runs trials in parallel processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import count
from typing import Any

from leanric.errors import UserError
from leanric.study.compare.study import Study, Trial
from leanric.study.compare.trial import Outcome, run_trial

_steps: Any = None
"""In a worker: how many steps each trial has made, in memory that it shares with its parent."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_trials(study: Study, trials: Sequence[Trial], jobs: int, on_steps: Callable[[int], None]) -> list[Outcome]:
    """The outcomes, in the order of `trials`. `on_steps` gets the number of steps made in all."""
    if min(jobs, len(trials)) <= 1:
        done = count(1)
        return [run_trial(study, trial, lambda: on_steps(next(done))) for trial in trials]
    # Not fork: DuckDB and ONNX Runtime may have threads by now.
    context = multiprocessing.get_context("spawn")
    steps, others = context.RawArray("q", len(trials)), set(multiprocessing.active_children())
    with ProcessPoolExecutor(min(jobs, len(trials)), context, _start_worker, (steps,)) as pool:
        try:
            futures = [pool.submit(_work, study, trial, index) for index, trial in enumerate(trials)]
            pending = set(futures)
            while pending:
                finished, pending = wait(pending, 0.25, FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                on_steps(sum(steps))
            return [future.result() for future in futures]
        except BrokenProcessPool:
            raise UserError("a worker process died, perhaps for want of memory; try fewer --jobs") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _start_worker(steps: Any) -> None:
    global _steps
    _steps = steps
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us, without a traceback from each
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(study: Study, trial: Trial, index: int) -> Outcome:
    def on_step() -> None:
        _steps[index] += 1

    return run_trial(study, trial, on_step)
