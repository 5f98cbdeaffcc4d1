"""Writes the Python for the .proto files: `python protos/generate.py [FOLDER]`, by default into src."""

import sys
from pathlib import Path

from grpc_tools import protoc

PROTOS = Path(__file__).resolve().parent

if __name__ == "__main__":
    out = sys.argv[1] if len(sys.argv) > 1 else PROTOS.parent / "src"
    files = sorted(map(str, PROTOS.rglob("*.proto")))
    sys.exit(protoc.main(["protoc", f"-I{PROTOS}", f"--python_out={out}", f"--pyi_out={out}", *files]))
