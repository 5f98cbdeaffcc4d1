"""A TCP proxy between two ports of loopback, whose link can be spoilt."""

import socket
import threading
import time
from contextlib import suppress

from leanric.service.listener import listen


class Proxy:
    """`state` is `up`, `cut` (connections are closed), `stalled` (bytes wait) or `lost`.

    A connection that carries a byte while the link is lost stays open and mute for good, as when a NAT forgets it.
    """

    def __init__(self, target_port):
        self.state, self.delay_s = "up", 0.0
        self._target = "127.0.0.1", target_port
        self._listener = listen("127.0.0.1", 0)
        self.address = f"tcp://127.0.0.1:{self._listener.getsockname()[1]}"
        self._ends, self._mute = set(), set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.state = "cut"
        _hang_up(*self._ends.copy())

    def repair(self):
        self.state, self.delay_s = "up", 0.0

    def close(self):
        self.cut()
        _hang_up(self._listener)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=(self._listener.accept()[0],), daemon=True).start()

    def _carry(self, near):
        with near, suppress(OSError), socket.create_connection(self._target) as far:
            far.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._ends |= {near, far}
            if self.state != "cut":
                back = threading.Thread(target=self._pump, args=(far, near), daemon=True)
                back.start()
                self._pump(near, far)
                back.join()
            self._ends -= {near, far}
            self._mute -= {near, far}

    def _pump(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                time.sleep(self.delay_s)
                while self.state == "stalled":
                    time.sleep(0.01)
                if self.state == "lost":
                    self._mute |= {source, sink}
                if source not in self._mute:
                    sink.sendall(data)
        if source not in self._mute:
            _hang_up(source, sink)


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
