"""The compressed database that a wheel carries. Run as a module, this writes it to a folder.

Its name is a checksum of all that it is made from, so a checkout in which any of that has changed builds its own.
"""

import sys
from importlib.util import find_spec
from pathlib import Path

import zstandard

from isa_db.files import replace_file
from isa_db.store.shipped import build_checksum, snapshot_files

_PACKAGE = "isa_db_prebuilt"


def unpack_prebuilt(file: Path) -> bool:
    """False if this installation has none that fits."""
    package = find_spec(_PACKAGE)
    for folder in (package and package.submodule_search_locations) or ():
        if (packed := _packed_file(Path(folder))).exists():
            with packed.open("rb") as stream:
                replace_file(file, zstandard.ZstdDecompressor().read_to_iter(stream))
            return True
    return False


def pack_prebuilt(folder: Path) -> None:
    from isa_db.store.build import build_database

    plain = folder / "isadb.sqlite"
    build_database(plain, list(snapshot_files().values()))
    _packed_file(folder).write_bytes(
        zstandard.ZstdCompressor(level=6, write_checksum=True).compress(plain.read_bytes())
    )
    plain.unlink()


def _packed_file(folder: Path) -> Path:
    return folder / f"{build_checksum():08x}.sqlite.zst"


if __name__ == "__main__":
    pack_prebuilt(Path(sys.argv[1]))
