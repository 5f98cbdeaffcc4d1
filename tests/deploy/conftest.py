import json
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from leanric.service.listener import free_ports
from tests.linked_ric import LinkedRic

ROOT = Path(__file__).parents[2]
IMAGE = "leanric:test"


@dataclass
class Compose:
    """The Compose file as a project of its own, so that a user's stack, volumes and image are left alone."""

    name: str
    port: int
    variables: dict
    files: tuple

    def __call__(self, *arguments):
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("LEANRIC_", "COMPOSE_"))}
        environment |= {"LEANRIC_PORT": str(self.port), "LEANRIC_IMAGE": IMAGE, **self.variables}
        files = [f"--file={name}" for name in ("docker-compose.yml", *self.files)]
        command = ["docker", "compose", "--project-name", self.name, "--env-file", os.devnull, *files, *arguments]
        return subprocess.check_output(command, cwd=ROOT, env=environment, text=True, timeout=600)

    def inspect(self, service):
        return json.loads(subprocess.check_output(["docker", "inspect", *self("ps", "-aq", service).split()]))[0]

    def shell(self, service, script):
        return self("exec", "-T", service, "sh", "-ec", script)


@pytest.fixture(scope="session")
def build():
    def build(target, tag):
        command = ["docker", "build", "--file", "deploy/Dockerfile", "--target", target, "--tag", tag, "."]
        subprocess.run(command, cwd=ROOT, check=True, timeout=3600)
        return tag

    return build


@pytest.fixture(scope="session")
def image(build):
    return build("serve", IMAGE)


@pytest.fixture(scope="session")
def composed(image):
    """Gives a stack that has yet to start, and removes it afterwards."""

    @contextmanager
    def composed(*files, **variables):
        stack = Compose(f"leanric-test-{os.getpid()}", *free_ports(1), variables, files)
        try:
            yield stack
        finally:
            print(stack("logs", "--tail", "20"))
            stack("down", "--volumes")

    return composed


@pytest.fixture
def ric(compose):
    return LinkedRic(compose.shell("ric", "leanric link"))


_figures = []


@pytest.fixture(scope="session")
def show():
    """Prints a figure at the end. Times depend on the machine, so they are shown and not asserted."""
    return _figures.append


def pytest_terminal_summary(terminalreporter):
    for figure in _figures:
        terminalreporter.write_line(figure)
