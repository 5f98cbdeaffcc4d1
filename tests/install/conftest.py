import importlib.metadata
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="package")
def outside(tmp_path_factory):
    return tmp_path_factory.mktemp("outside")


@pytest.fixture(scope="package", params=["wheel", "git URL"])
def installed(request, outside):
    """The `leanric` command of a new virtual environment, which sees neither the checkout nor the development tools.

    Declared dependencies are linked in from this environment, so nothing is downloaded.
    """
    if request.param == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", outside, ROOT], check=True)
        source = next(outside.glob("*.whl"))
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy of the source is not a git repository")
    environment = outside / "venv"
    venv.create(environment, clear=True, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    for name in ("leanric", "hatchling"):
        link_dependencies(name, packages)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
    subprocess.run([*pip, "install", "--no-index", "--no-build-isolation", source], check=True, cwd=outside)
    return environment / "bin/leanric"


def link_dependencies(name, packages):
    distribution = importlib.metadata.distribution(name)
    if name != "leanric":
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(distribution.locate_file(top))
    for requirement in map(Requirement, distribution.requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            link_dependencies(requirement.name, packages)
