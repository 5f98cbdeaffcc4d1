import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from leanric.service.listener import free_ports
from tests.stacks import eventually, read_metric

LEANRIC = [sys.executable, "-m", "leanric"]


def leanric(folder, *arguments, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run(
        [*LEANRIC, *arguments], cwd=folder, env=environment, capture_output=True, text=True, timeout=120
    )


@contextmanager
def up(folder):
    """Gives the process, the link that it printed, and every service's HTTP port."""
    (port,) = free_ports(1)
    command = [*LEANRIC, "up", "--port", str(port), "--set", "sites.count=7", "--set", "traffic.load=0.05"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = next(line.split()[1] for line in process.stdout if line.startswith("Dashboard: "))
            logs = {path.stem: path.read_text() for path in (folder / ".leanric" / "logs").glob("*.log")}
            yield process, link, {name: int(re.search(r'"port": (\d+)', log)[1]) for name, log in logs.items()}
        finally:
            process.kill()


def serving(ports):
    return [name for name, port in ports.items() if read_metric(port, "leanric_sessions_total") is not None]


def test_up_puts_cells_to_sleep_restarts_a_killed_service_and_stops_cleanly(tmp_path):
    with up(tmp_path) as (process, link, ports):
        url, _, token = link.partition("#token=")
        with httpx.Client(
            base_url=url + "ric/v1", headers={"Authorization": f"Bearer {token}"}, trust_env=False
        ) as ric:
            eventually(lambda: ric.get("nodes").json()[0]["cells_off"])
            assert leanric(tmp_path, "link").stdout.strip() == link
            log = tmp_path / ".leanric" / "logs" / "es-xapp.log"
            os.kill(int(re.search(r'"pid": (\d+)', log.read_text())[1]), signal.SIGKILL)
            eventually(
                lambda: log.with_suffix(".log.1").exists() and read_metric(ports["es-xapp"], "leanric_controls_total")
            )
            assert ric.post("xapps/es-xapp/stop").status_code == 200
        process.terminate()
        assert process.wait(60) == 0
        assert serving(ports) == []


def test_no_service_outlives_a_killed_up(tmp_path):
    with up(tmp_path) as (process, _, ports):
        assert len(serving(ports)) == 4
        process.kill()
        eventually(lambda: serving(ports) == [])


@pytest.mark.parametrize("who", ["up", "http", "bus"])
def test_a_port_in_use_gets_one_line(tmp_path, who):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        taken, (free,) = holder.getsockname()[1], free_ports(1)
        http, bus = (free, taken) if who == "bus" else (taken, free)
        arguments = ["up"] if who == "up" else ["serve", "ric"]
        result = leanric(tmp_path, *arguments, LEANRIC_PORT=str(http), LEANRIC_BUS_ADDRESS=f"tcp://127.0.0.1:{bus}")
    assert result.returncode == 1
    assert re.fullmatch(f"leanric: .*{taken}: Address already in use\n", result.stderr)


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["up", "--sites", "absent.csv"], "absent.csv"),
        (["up", "--es", "nonsense"], "no policy 'nonsense'"),
        (["up", "--speed", "0"], "--speed"),
        (["serve", "nonsense"], "there are e2-node, es-xapp, ric"),
        (["link"], "start the RIC first"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, arguments, why):
    result = leanric(tmp_path, *arguments, LEANRIC_PORT=str(free_ports(1)[0]))
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(f"leanric: .*{re.escape(why)}.*\n", result.stderr)
