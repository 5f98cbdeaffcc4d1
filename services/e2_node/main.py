"""The simulated E2 node as a service."""

import logging
from contextlib import closing
from time import perf_counter

from e2_node.agent import COUNTS, Agent, setup_request
from e2_node.pacing import run_live, run_lockstep
from leanric.e2.link import Link
from leanric.ran.node import Node
from leanric.service.health import serve_health
from leanric.service.logs import start_logging
from leanric.service.metrics import Counts
from leanric.service.settings import NodeSettings
from leanric.service.shutdown import Shutdown

log = logging.getLogger(__name__)


def main() -> None:
    settings = NodeSettings.read()
    start_logging("e2-node", settings.log_level)
    shutdown = Shutdown()
    scenario = settings.load_scenario()
    node = Node(scenario, settings.node_id or f"node-{settings.gnb_id - 1}", settings.gnb_id)
    lockstep = settings.lockstep.replace(",", " ").split()
    counts = Counts(COUNTS)
    setup = setup_request(node.info, node.notes, lockstep)
    keys = settings.curve_keys(settings.ric_address)
    with closing(Link(settings.ric_address, "node", keys, setup, settings.silence_s, counts)) as link:
        serve_health(settings.host, settings.port, lambda: link.is_set_up and counts["steps"] > 0, counts.registry)
        for note in node.notes:
            log.info(note)
        agent = Agent(node, link.send, counts, perf_counter, lockstep)
        if lockstep:
            run_lockstep(agent, link, scenario.steps, shutdown)
        else:
            run_live(agent, link, scenario.period_s / settings.speed, shutdown)
    log.info("stopped")
