"""Posts a policy's status to its notification destination, if the operator has allowed that host."""

import json
import logging
import re
import threading
from collections.abc import Hashable
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from time import sleep
from urllib.parse import urlsplit

log = logging.getLogger(__name__)

TIMEOUT_S = 3.0
PAUSES_S = (0, 1, 4, 15)
"""Before each try."""


class Notifier:
    """Each policy's notifications go in order. One that still awaits its turn gives way to a later one."""

    def __init__(self, allowed_hosts: str) -> None:
        self._allowed = set(allowed_hosts.lower().replace(",", " ").split())
        self._waiting: dict[Hashable, tuple[str, dict[str, str]] | None] = {}
        self._lock = threading.Lock()

    def objection(self, url: str) -> str | None:
        try:
            parts = urlsplit(url)
            port = parts.port or (443 if parts.scheme == "https" else 80)
        except ValueError:
            parts = None
        if not (parts and parts.scheme in ("http", "https") and parts.hostname and re.fullmatch("[!-~]+", url)):
            return "it must be an http or https URL"
        if "@" in parts.netloc:
            return "it may hold no user name or password"
        host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
        if self._allowed.isdisjoint({host, f"{host}:{port}"}):
            return f"{host}:{port} is not in the RIC's LEANRIC_A1_NOTIFY_HOSTS"
        return None

    def post(self, key: Hashable, url: str, status: dict[str, str]) -> None:
        if objection := self.objection(url):  # it was allowed when the policy was put, before a restart
            log.warning(f"an A1 notification is not sent: {objection}")
            return
        with self._lock:
            if key not in self._waiting:
                threading.Thread(target=self._deliver, args=(key,), name="notifier", daemon=True).start()
            self._waiting[key] = url, status

    def _deliver(self, key: Hashable) -> None:
        while item := self._next(key):
            for pause_s in PAUSES_S:
                sleep(pause_s)
                if self._waiting[key] or not (failure := _send(*item)):
                    break
            else:
                log.warning(f"an A1 notification to {urlsplit(item[0]).netloc} failed: {failure}")

    def _next(self, key: Hashable) -> tuple[str, dict[str, str]] | None:
        with self._lock:
            item, self._waiting[key] = self._waiting[key], None
            if item is None:
                del self._waiting[key]
            return item


def _send(url: str, status: dict[str, str]) -> str | None:
    """Why it failed, if it did. http.client uses no proxy and follows no redirect."""
    parts = urlsplit(url)
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    try:
        with closing(kind(parts.hostname or "", parts.port or kind.default_port, timeout=TIMEOUT_S)) as connection:
            connection.request("POST", target, json.dumps(status), {"Content-Type": "application/json"})
            code = connection.getresponse().status
    except (OSError, HTTPException) as error:
        return str(error)
    return None if 200 <= code < 300 else f"the answer was {code}"
