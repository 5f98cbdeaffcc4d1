import json
import subprocess

from tests.linked_ric import both_xapps_act


def size_mb(image):
    layers = subprocess.check_output(["docker", "history", "--human=false", "--format", "{{.Size}}", image])
    return sum(map(int, layers.split())) / 1e6


def test_it_adds_at_most_400_mb_to_its_base(compose):
    assert size_mb(compose.inspect("ric")["Image"]) - size_mb("python:3.11-slim") <= 400


def test_it_runs_unprivileged_on_a_read_only_root(compose):
    assert compose.shell("ric", "id -u").strip() == "10001"
    assert compose.inspect("ric")["HostConfig"]["ReadonlyRootfs"]


def test_the_node_compiles_nothing_at_start(compose, ric):
    ric.wait_for_cells(both_xapps_act)
    in_use, built = (
        sorted(compose.shell("e2-node", f"cd {folder}; find . -name '*.nbc'").split())
        for folder in ("$NUMBA_CACHE_DIR", "/opt/leanric/numba-cache")
    )
    assert built
    assert in_use == built


def test_pruning_leaves_users_files_readable(compose):
    script = r"""
        printf 'name,lat,lon\na,-37.81,144.96\nb,-37.815,144.965\nc,-37.81,144.97\n' >/tmp/sites.csv
        leanric run city --sites /tmp/sites.csv --duration 2m --json
    """
    assert json.loads(compose.shell("e2-node", script))["cells"] == 6
