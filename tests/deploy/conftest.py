import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from leanric.service.listener import free_ports
from tests.linked_ric import LinkedRic


@dataclass
class Compose:
    """The Compose file as a project of its own, so that a user's stack, volumes and image are left alone."""

    name: str
    port: int

    def __call__(self, *arguments):
        environment = {key: value for key, value in os.environ.items() if not key.startswith("LEANRIC_")}
        environment |= {"LEANRIC_PORT": str(self.port), "LEANRIC_IMAGE": "leanric:test"}
        environment["LEANRIC_SET"] = "traffic.load=0.05"  # at the day's peak there would be nothing to save
        command = ["docker", "compose", "--project-name", self.name, "--env-file", os.devnull, *arguments]
        return subprocess.check_output(command, cwd=Path(__file__).parents[2], env=environment, text=True, timeout=1200)

    def inspect(self, service):
        return json.loads(subprocess.check_output(["docker", "inspect", self("ps", "-aq", service).strip()]))[0]

    def shell(self, service, script):
        return self("exec", "-T", service, "sh", "-ec", script)


@pytest.fixture(scope="package")
def compose():
    stack = Compose(f"leanric-test-{os.getpid()}", *free_ports(1))
    try:
        stack("up", "--build", "--wait")
        yield stack
    finally:
        print(stack("logs", "--tail", "20"))
        stack("down", "--volumes")


@pytest.fixture
def ric(compose):
    return LinkedRic(compose.shell("ric", "leanric link"))
