"""How long `vrain` takes to decide for 197 cells. With the argument `train`, also to train for the testbed."""

import subprocess
import sys
import tempfile
import time

import numpy as np

from leanric.e2.rc import ControlRequest
from leanric.scenario.load import load_scenario
from leanric.study.batch import Run


def decision_ms(*settings: str) -> str:
    run = Run(load_scenario("vrain-paper", ["vran.policy=vrain", "start_s=20h", *settings]), baseline=False)
    policy = next(seat.policy for seat in run.seats if seat.policy_name == "vrain")
    seconds = []
    for _ in range(200):
        run.node.step()
        report = run.node.report(policy.measurements)
        start = time.process_time()
        controls = policy.decide(report)
        seconds.append(time.process_time() - start)
        run.node.apply([ControlRequest("vran-xapp", report.step, controls)])
    return "median {:.1f} ms, 99th percentile {:.1f} ms of CPU".format(*1000 * np.percentile(seconds[50:], [50, 99]))


def main() -> None:
    print("A decision for 197 cells:", decision_ms())
    print("While learning online:", decision_ms("vran.learn=online"))
    if "train" in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            subprocess.run([sys.executable, "-m", "leanric", "train", "vrain", "--out", folder], check=True)
            print(f"Training for the testbed: {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
