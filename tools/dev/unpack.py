#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Unpack the part of a Linux tree or tarball that perf's build needs.

usage: unpack.py SOURCE DEST
"""
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from bases import base, source_path, top_folder, version

MANIFEST = "tools/perf/MANIFEST"
# Beyond the manifest: the version, and checkpatch.
EXTRA = ["Makefile", "scripts/checkpatch.pl", "scripts/spelling.txt",
         "scripts/const_structs.checkpatch"]


def wanted(tree: Path) -> Iterator[Path]:
    if not (tree / MANIFEST).is_file():
        sys.exit(f"{tree} is not a whole Linux source: it has no {MANIFEST}")
    for pattern in (tree / MANIFEST).read_text().split() + EXTRA:
        for top in sorted(tree.glob(pattern)):
            yield from (sorted(top.rglob("*")) if top.is_dir() else [top])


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
                   "arch/*/include/uapi", "include/uapi/asm-generic"]
        top = top_folder(tarball)
        if subprocess.run(["tar", "-xf", str(tarball), "-C", scratch, "--no-same-owner",
                           f"--strip-components={top.count('/')}", "--wildcards",
                           "--no-wildcards-match-slash",
                           *(top + member for member in members)]).returncode:
            sys.exit(f"cannot unpack {tarball}: is it a Linux source tarball?")
        copy(Path(scratch), dest)


def main(source: Path, dest: Path) -> None:
    stamp = dest / ".source"
    if stamp.exists() and source.exists() and stamp.read_text() == digest(source):
        return
    base(source)
    print(f"  UNPACK  {source}", flush=True)
    dest.parent.mkdir(parents=True, exist_ok=True)
    (copy if source.is_dir() else extract)(source, dest)
    stamp.write_text(digest(source))


if __name__ == "__main__":
    main(source_path(sys.argv[1]), Path(sys.argv[2]))
