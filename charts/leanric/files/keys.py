"""Lays out one role's CURVE keys. Helm can make the secret ones, but cannot derive their public halves."""

import sys
from pathlib import Path

import zmq

role, secrets, keys = sys.argv[1:]
folder = Path(keys, role)
folder.mkdir(exist_ok=True)
for path in Path(secrets).glob("*.key"):
    secret = path.read_bytes().strip()
    if path.stem == role:
        (folder / "secret.key").write_bytes(secret)
    else:
        (folder / f"{path.stem}.pub").write_bytes(zmq.curve_public(secret))
