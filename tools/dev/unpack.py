#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Unpack the part of a Linux 6.12.y tree or tarball that perf's build needs.

usage: unpack.py SOURCE DEST
"""
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

MANIFEST = "tools/perf/MANIFEST"
# Beyond the manifest: the version, and checkpatch.
EXTRA = ["Makefile", "scripts/checkpatch.pl", "scripts/spelling.txt",
         "scripts/const_structs.checkpatch"]


def wanted(tree: Path) -> Iterator[Path]:
    for pattern in (tree / MANIFEST).read_text().split() + EXTRA:
        for top in sorted(tree.glob(pattern)):
            yield from (sorted(top.rglob("*")) if top.is_dir() else [top])


def version(tree: Path) -> str:
    fields = dict(re.findall(r"^(VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)$",
                             (tree / "Makefile").read_text(), re.M))
    return ".".join(fields.get(key, "?") for key in ("VERSION", "PATCHLEVEL", "SUBLEVEL"))


def check(tree: Path, source: Path) -> None:
    for needed in (MANIFEST, "Makefile"):
        if not (tree / needed).is_file():
            sys.exit(f"{source} is not a Linux source: it has no {needed}")
    if not version(tree).startswith("6.12."):
        sys.exit(f"{source} is Linux {version(tree)}; point LINUX_SRC= at a 6.12.y source")


def digest(source: Path) -> str:
    sha = hashlib.sha256(" ".join(EXTRA).encode())
    for path in wanted(source) if source.is_dir() else [source]:
        if path.is_file():
            sha.update(path.name.encode())
            sha.update(path.read_bytes())
    return sha.hexdigest()


def copy(tree: Path, dest: Path) -> None:
    """Files get today's mtime, so that objects of another source are rebuilt."""
    shutil.rmtree(dest, ignore_errors=True)
    for path in wanted(tree):
        target = dest / path.relative_to(tree)
        if (path.is_symlink() or path.is_file()) and not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target, follow_symlinks=False)
    (dest / "PERF-VERSION-FILE").write_text(f'#define PERF_VERSION "{version(tree)}"\n')


def extract(tarball: Path, dest: Path) -> None:
    with tempfile.TemporaryDirectory(dir=dest.parent) as scratch:
        members = ["Makefile", "tools", "scripts", "kernel/bpf", "arch/arm64/tools",
                   "arch/*/include/uapi"]
        if subprocess.run(["tar", "-xf", str(tarball), "-C", scratch, "--strip-components=1",
                           "--wildcards", "--no-wildcards-match-slash", "--no-same-owner",
                           *(f"*/{member}" for member in members)]).returncode:
            sys.exit(f"cannot unpack {tarball}: is it a Linux source tarball?")
        check(Path(scratch), tarball)
        copy(Path(scratch), dest)


def main(source: Path, dest: Path) -> None:
    if not source.exists():
        sys.exit(f"{source} is missing: install Debian's linux-source-6.12, "
                 "or name a 6.12.y tree or tarball with LINUX_SRC=")
    if source.is_dir():
        check(source, source)
    stamp, key = dest / ".source", digest(source)
    if stamp.exists() and stamp.read_text() == key:
        return
    print(f"  UNPACK  {source}", flush=True)
    dest.parent.mkdir(parents=True, exist_ok=True)
    (copy if source.is_dir() else extract)(source, dest)
    stamp.write_text(key)


if __name__ == "__main__":
    main(Path(sys.argv[1]).expanduser(), Path(sys.argv[2]))
