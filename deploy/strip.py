"""Cuts symbol tables and debugging data, 19 MB of them LLVM's, off the shared libraries in a folder.

The loader reads only what a file's program headers name, and the base image has no `strip`.
"""

import struct
import sys
from pathlib import Path

for path in Path(sys.argv[1]).rglob("*.so"):
    with path.open("r+b") as library:
        header = bytearray(library.read(64))
        assert header[:6] == b"\x7fELF\x02\x01", f"{path} is not 64-bit little-endian ELF"
        table_at, entry_size, entries = struct.unpack_from("<32xQ14xHH", header)
        library.seek(table_at)
        segments = [struct.unpack_from("<8xQ16xQ", library.read(entry_size)) for _ in range(entries)]
        library.truncate(max(library.tell(), *(offset + size for offset, size in segments)))
        header[40:48], header[60:64] = bytes(8), bytes(4)  # there are no section headers any more
        library.seek(0)
        library.write(header)
