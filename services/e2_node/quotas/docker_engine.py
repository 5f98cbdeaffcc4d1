"""Workers that are Docker containers. Cell i gets the i-th by name of those that carry the group's label."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import docker
import requests
from docker.errors import APIError, DockerException

from e2_node.quotas.platform import LABEL, MAX_WORKERS, QuotaError
from e2_node.quotas.worker import PORT
from leanric.e2.rc import Cause

_PERIOD_US = 100_000
_NO_QUOTA = -1  # the SDK drops a 0


class DockerEngine:
    step_millicores = 1

    def __init__(self, group: str, timeout_s: float, port: int = PORT) -> None:
        self._label, self._timeout_s, self._port = f"{LABEL}={group}", timeout_s, port
        self._names: list[str] = []
        """By cell. A cell keeps its container while that exists, or removing one would shift the rest."""
        self._lock = threading.Lock()

    def address(self, cell: int) -> tuple[str, int]:
        worker = self._running_worker(cell)
        for network in worker["NetworkSettings"]["Networks"].values():
            if network["IPAddress"]:
                return network["IPAddress"], self._port
        raise QuotaError(f"{_name(worker)} has no IP address")

    def request_limit(self, cell: int, millicores: int | None) -> None:
        worker = self._running_worker(cell)  # a stopped container would accept the update
        quota_us = _NO_QUOTA if millicores is None else millicores * _PERIOD_US // 1000
        with _calling():
            answer: Any = self._api.update_container(worker["Id"], cpu_period=_PERIOD_US, cpu_quota=quota_us)
        if warnings := answer.get("Warnings"):  # as from a kernel without CFS quotas
            raise QuotaError(f"Docker warns: {' '.join(warnings)}")

    def obstacle(self, cell: int) -> str:
        return ""

    @cached_property
    def _api(self) -> docker.APIClient:
        """Made on first use, since it asks the engine for its version."""
        return docker.from_env(timeout=max(1, round(self._timeout_s)), max_pool_size=MAX_WORKERS).api

    def _running_worker(self, cell: int) -> dict[str, Any]:
        with _calling():
            listed: list[dict[str, Any]] = self._api.containers(all=True, filters={"label": self._label})
        workers = {_name(each): each for each in listed if each["Names"]}  # one that is being removed has no name
        with self._lock:
            new = sorted(workers.keys() - self._names, key=lambda name: (len(name), name))
            names = self._names = [new.pop(0) if new and name not in workers else name for name in self._names] + new
        if cell >= len(names) or names[cell] not in workers:
            raise QuotaError(f"each cell needs a container labelled {self._label}, and there are only {len(workers)}")
        worker = workers[names[cell]]
        if worker["State"] != "running":
            raise QuotaError(f"{_name(worker)} is {worker['State']}")
        return worker


def _name(container: dict[str, Any]) -> str:
    return str(container["Names"][0]).lstrip("/")


@contextmanager
def _calling() -> Iterator[None]:
    try:
        yield
    except APIError as error:
        raise QuotaError(f"Docker refuses: {error.explanation}") from None
    except requests.Timeout:
        raise QuotaError("Docker does not answer in time", Cause.CONTROL_TIMER_EXPIRED) from None
    except (DockerException, requests.RequestException) as error:
        raise QuotaError(f"cannot reach Docker: {error}") from None
