#!/usr/bin/env python3
"""Make a wheel from a portable archive, python/ and pyproject.toml, and print its path.

Usage: make_wheel.py ARCHIVE OUT_FOLDER
"""
import base64
import hashlib
import re
import stat
import sys
import tarfile
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "python" / "ada_pa"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

METADATA = """\
Metadata-Version: 2.1
Name: {name}
Version: {version}
Summary: {description}
Requires-Python: {requires-python}
Description-Content-Type: text/markdown

"""


class Entry(NamedTuple):
    path: str
    content: bytes
    is_executable: bool = False


def archive_entries(archive: Path, data_folder: str) -> Iterator[Entry]:
    """The program stays inside the package, which pip may put anywhere. share/ goes below the prefix."""
    with tarfile.open(archive) as tar:
        for member in tar:
            file = tar.extractfile(member)
            if file is None:
                continue
            path = member.name.split("/", 1)[1]
            folder = data_folder if path.startswith("share/") else "ada_pa/portable"
            yield Entry(f"{folder}/{path}", file.read(), bool(member.mode & stat.S_IXUSR))


def record_line(entry: Entry) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(entry.content).digest()).rstrip(b"=").decode()
    return f"{entry.path},sha256={digest},{len(entry.content)}\n"


def write_zip(path: Path, entries: list[Entry]) -> None:
    with zipfile.ZipFile(path, "w") as wheel:
        for entry in entries:
            info = zipfile.ZipInfo(entry.path)  # of a fixed date, so that equal inputs give equal bytes
            info.external_attr = (stat.S_IFREG | (0o755 if entry.is_executable else 0o644)) << 16
            wheel.writestr(info, entry.content, zipfile.ZIP_DEFLATED)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    archive, out = map(Path, sys.argv[1:])
    match = re.fullmatch(r"ada-pa-([\d.]+)-linux-(\w+)\.tar\.gz", archive.name)
    if not match:
        sys.exit(f"{archive} is not named as make_archive.sh names a portable archive")
    version, architecture = match.groups()
    name = f"ada_pa-{version}"
    # The archive brings its own C library, so the oldest tag that both architectures have holds.
    platforms = [f"manylinux2014_{architecture}", f"manylinux_2_17_{architecture}"]

    entries = [Entry(f"ada_pa/{file.name}", file.read_bytes()) for file in sorted(PACKAGE.iterdir()) if file.is_file()]
    entries += archive_entries(archive, f"{name}.data/data")
    metadata = METADATA.format(version=version, **PROJECT).encode() + (ROOT / PROJECT["readme"]).read_bytes()
    scripts = "".join(f"{command} = {function}\n" for command, function in PROJECT["scripts"].items())
    tags = "".join(f"Tag: py3-none-{platform}\n" for platform in platforms)
    info = f"{name}.dist-info"
    entries += [
        Entry(f"{info}/METADATA", metadata),
        Entry(f"{info}/WHEEL", f"Wheel-Version: 1.0\nGenerator: ada-pa\nRoot-Is-Purelib: false\n{tags}".encode()),
        Entry(f"{info}/entry_points.txt", f"[console_scripts]\n{scripts}".encode()),
    ]
    entries.append(Entry(f"{info}/RECORD", f"{''.join(map(record_line, entries))}{info}/RECORD,,\n".encode()))

    wheel = out / f"{name}-py3-none-{'.'.join(platforms)}.whl"
    out.mkdir(parents=True, exist_ok=True)
    write_zip(wheel, entries)
    print(wheel)


if __name__ == "__main__":
    main()
