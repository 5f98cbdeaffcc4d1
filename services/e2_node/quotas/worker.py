"""A stand-in for one cell's baseband, which spends real CPU against real deadlines: python -m e2_node.quotas.worker

All that it does counts against its quota, so it imports nothing heavy and has one thread. A connection carries one
line of JSON each way. The request is {"cores": [one for each slot]}, which may be empty, and the answer a `Played`.
"""

import argparse
import json
import logging
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from time import monotonic, process_time, sleep
from typing import NamedTuple

from leanric.errors import UserError
from leanric.service.listener import listen
from leanric.service.logs import start_logging

PORT = 36422
FRAME_S = 0.01
FRAMES_PER_SLOT = 10
DEADLINE_S = 2 * FRAME_S
MAX_SLOTS = 200
_MAX_REQUEST_BYTES = 1 << 16


class Played(NamedTuple):
    """The lists have a value for each slot of 100 ms."""

    limit_millicores: int | None
    used_cores: list[float]
    frames_missed: list[int]
    periods_throttled: list[int]


class Cgroup:
    """What the kernel says of this container, under cgroup v2 or v1."""

    def __init__(self, root: Path) -> None:
        self._limit_files = [root / "cpu.max"]
        if not self._limit_files[0].exists():
            self._limit_files = [root / "cpu/cpu.cfs_quota_us", root / "cpu/cpu.cfs_period_us"]
        if not self._limit_files[0].exists():
            raise UserError(f"{root} has no CPU quota: run the worker in a container, on a kernel with CFS bandwidth")
        self._statistics = self._limit_files[0].with_name("cpu.stat")

    def limit_millicores(self) -> int | None:
        quota, period = " ".join(path.read_text() for path in self._limit_files).split()
        return None if quota in ("max", "-1") else round(1000 * int(quota) / int(period))

    def periods_throttled(self) -> int:
        words = self._statistics.read_bytes().split()
        return int(words[words.index(b"nr_throttled") + 1])


def play(cores: list[float], cgroup: Cgroup) -> Played:
    """Each frame arrives on time, whatever became of the last, and is dropped when its deadline passes."""
    played = Played(cgroup.limit_millicores(), [], [], [])
    throttled = cgroup.periods_throttled()
    arrival, spent = monotonic(), process_time()
    for need in cores:
        spent_before, missed = spent, 0
        for _ in range(FRAMES_PER_SLOT if need else 0):
            sleep(max(0.0, arrival - monotonic()))
            # Waking up is part of the frame's work, so that a small scale does not inflate the use.
            done, deadline = spent + need * FRAME_S, arrival + DEADLINE_S
            while (spent := process_time()) < done and monotonic() < deadline:
                pass
            missed += monotonic() >= deadline
            arrival += FRAME_S
        if not need:
            arrival += FRAME_S * FRAMES_PER_SLOT
            sleep(max(0.0, arrival - monotonic()))
        throttled_before, throttled = throttled, cgroup.periods_throttled()
        played.used_cores.append((spent - spent_before) / (FRAME_S * FRAMES_PER_SLOT))
        played.frames_missed.append(missed)
        played.periods_throttled.append(throttled - throttled_before)
    return played


def _answer(connection: socket.socket, cgroup: Cgroup) -> None:
    connection.settimeout(2)
    with connection, connection.makefile("rb") as stream:
        if line := stream.readline(_MAX_REQUEST_BYTES):  # a probe sends none
            cores = [float(need) for need in json.loads(line)["cores"][:MAX_SLOTS]]
            connection.sendall(json.dumps(play(cores, cgroup)._asdict()).encode() + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="A cell's worker, for real CPU quotas.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=PORT)
    parser.add_argument("--cgroup", type=Path, default=Path("/sys/fs/cgroup"), help="the container's own")
    options = parser.parse_args()
    start_logging("worker", "info")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        cgroup, listener = Cgroup(options.cgroup), listen(options.host, options.port)
    except UserError as error:
        sys.exit(f"leanric: {error}")
    with suppress(KeyboardInterrupt), listener:
        while True:
            try:
                _answer(listener.accept()[0], cgroup)
            except (OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
                logging.getLogger(__name__).warning(f"a request failed: {error!r:.200}")


if __name__ == "__main__":
    main()
