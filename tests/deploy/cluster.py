"""A namespace of the tests' own, in the current cluster."""

import base64
import json
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.linked_ric import LinkedRic

CHART = str(Path(__file__).parents[2] / "charts/leanric")


@dataclass
class Cluster:
    namespace: str
    image: str

    def kubectl(self, *arguments, stdin=None):
        return subprocess.check_output(
            ["kubectl", "-n", self.namespace, *arguments], input=stdin, text=True, timeout=600
        )

    def get(self, *arguments):
        return json.loads(self.kubectl("get", *arguments, "-o", "json"))

    def shell(self, target, script):
        return self.kubectl("exec", "--quiet", target, "--", "sh", "-ec", script)

    def helm(self, *arguments, fails=False):
        command = ["helm", "-n", self.namespace, *arguments, "--timeout=10m"]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=900)
        assert bool(result.returncode) == fails, result.stdout
        assert "would violate PodSecurity" not in result.stdout
        return result.stdout

    def deploy(self, release, *settings, fails=False):
        repository, tag = self.image.split(":")
        values = [f"--set={each}" for each in (f"image.repository={repository}", f"image.tag={tag}", *settings)]
        return self.helm("upgrade", "--install", release, CHART, "--wait", *values, fails=fails)

    def fill_claim(self, name, path):
        """Make a volume that holds one file."""
        claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
        writer = {
            "name": name,
            "image": self.image,
            "command": ["sh", "-c", 'printf %s "$1" >"/data/$0"', path.name, path.read_text()],
            "volumeMounts": [{"name": name, "mountPath": "/data"}],
            "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        }
        pod = {
            "containers": [writer],
            "restartPolicy": "Never",
            "securityContext": {"runAsNonRoot": True, "fsGroup": 10001, "seccompProfile": {"type": "RuntimeDefault"}},
            "volumes": [{"name": name, "persistentVolumeClaim": {"claimName": name}}],
        }
        for kind, spec in (("PersistentVolumeClaim", claim), ("Pod", pod)):
            manifest = {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "spec": spec}
            self.kubectl("create", "-f", "-", stdin=json.dumps(manifest))
        self.kubectl("wait", "--for=jsonpath={.status.phase}=Succeeded", f"pod/{name}", "--timeout=5m")

    def token(self, release):
        return base64.b64decode(self.get("secret", f"{release}-leanric")["data"]["token"]).decode()

    @contextmanager
    def ric(self, release):
        """The release's RIC, for as long as its pod lasts."""
        command = ["kubectl", "-n", self.namespace, "port-forward", f"service/{release}-leanric-ric", ":8080"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as forward:
            try:
                address = forward.stdout.readline().split()[2]  # Forwarding from 127.0.0.1:PORT -> 8080
                threading.Thread(target=forward.stdout.read, daemon=True).start()  # it prints a line a connection
                yield LinkedRic(f"http://{address}/#token={self.token(release)}")
            finally:
                forward.terminate()
