import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def test_the_image_pins_every_dependency_within_its_range(pytestconfig):
    root = pytestconfig.rootpath
    lines = (root / "deploy/requirements.txt").read_text().splitlines()
    pins = {canonicalize_name(name): version for name, _, version in (line.partition("==") for line in lines)}
    for need in map(Requirement, tomllib.loads((root / "pyproject.toml").read_text())["project"]["dependencies"]):
        pin = pins.get(canonicalize_name(need.name))
        assert pin, f"{need.name} is not pinned: run `make pins`"
        assert pin in need.specifier, f"{need} is pinned to {pin}: run `make pins`"
