"""The bus loop: the one thread that touches the socket and changes the registry."""

from collections import deque
from concurrent.futures import Future
from time import monotonic

from leanric.e2.endpoint import Endpoint
from leanric.e2.messages import HEARTBEAT_S
from leanric.service.shutdown import Shutdown
from near_rt_ric.desire import Desire
from near_rt_ric.ric import Ric

_STALLED_S = 5.0


class Loop:
    def __init__(self, ric: Ric, endpoint: Endpoint) -> None:
        self._ric, self._endpoint = ric, endpoint
        self._orders: deque[tuple[str, Desire, Future[None]]] = deque()
        self._next_beat = monotonic()

    def is_turning(self) -> bool:
        return monotonic() < self._next_beat + _STALLED_S

    def follow(self, name: str, desire: Desire) -> None:
        """From another thread: have the loop act on a desire, and wait until it has."""
        done: Future[None] = Future()
        self._orders.append((name, desire, done))
        done.result(_STALLED_S)

    def run(self, shutdown: Shutdown) -> None:
        ric, receive, orders = self._ric, self._endpoint.receive, self._orders
        while not shutdown.requested:
            if received := receive():
                ric.receive(*received)
            if orders:
                name, desire, done = orders.popleft()
                ric.follow(name, desire)
                done.set_result(None)
            if (now := monotonic()) >= self._next_beat:
                self._next_beat = now + HEARTBEAT_S
                ric.beat()
                ric.registry.counts["hang_ups"] += self._endpoint.count_hang_ups()
        ric.shut_down()
