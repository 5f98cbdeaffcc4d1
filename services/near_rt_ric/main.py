"""The RIC as a service: the bus loop in the main thread, HTTP in a second and the control log in a third."""

import logging
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

import uvicorn
from fastapi import FastAPI

from leanric.e2.endpoint import Endpoint
from leanric.e2.keys import make_keys
from leanric.service.listener import listen
from leanric.service.logs import start_logging
from leanric.service.metrics import Counts
from leanric.service.settings import RicSettings
from leanric.service.shutdown import Shutdown
from leanric.service.token import make_token, note_port
from near_rt_ric.control_log import ControlLog
from near_rt_ric.desired_state import DesiredState
from near_rt_ric.loop import Loop
from near_rt_ric.network_metrics import NetworkMetrics
from near_rt_ric.registry import COUNTS, Registry
from near_rt_ric.rest import create_app
from near_rt_ric.ric import Ric

log = logging.getLogger(__name__)

_SWITCH_INTERVAL_S = 0.0002
"""Each socket call gives up the interpreter lock. By default, a busy HTTP thread would then keep it for 5 ms."""


def main() -> None:
    settings = RicSettings.read()
    start_logging("ric", settings.log_level)
    shutdown = Shutdown()
    counts = Counts(COUNTS)
    keys_dir = settings.curve_keys(settings.bus_address)
    with ExitStack() as stack:
        listener = stack.enter_context(listen(settings.host, settings.port))
        endpoint = Endpoint(settings.bus_address, make_keys(keys_dir) if keys_dir else None)
        stack.callback(endpoint.close)
        token = make_token(settings)
        note_port(settings)
        state = stack.enter_context(closing(DesiredState(settings.state_dir / "state.db")))
        control_log = stack.enter_context(closing(ControlLog(settings.state_dir / "controls.db", counts)))
        registry = Registry(endpoint, counts, control_log.record)
        counts.registry.register(NetworkMetrics(registry))
        loop = Loop(Ric(registry, state.desires, settings.silence_s), endpoint)
        app = create_app(registry, loop, state, control_log, token, settings.open_reads)
        stack.enter_context(_serving(app, listener))
        log.info("listening", extra={"port": settings.port, "bus": settings.bus_address, "curve": bool(keys_dir)})
        sys.setswitchinterval(_SWITCH_INTERVAL_S)
        loop.run(shutdown)
    log.info("stopped")


@contextmanager
def _serving(app: FastAPI, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        app, log_config=None, log_level="warning", access_log=False, lifespan="off", timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
