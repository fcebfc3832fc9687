#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The versions of Linux that we build on. Prints the base of a source, or why it is none.

usage: bases.py SOURCE
"""
import os
import re
import subprocess
import sys
from pathlib import Path

# Each base's series of releases, and the first of them that is known to build.
BASES = {"6.12": ((6, 12), 8), "mainline": ((7, 3), 0)}
WANTED = " or ".join(f"{major}.{minor}.y" + (f" from {major}.{minor}.{first} on" if first else "")
                     for (major, minor), first in BASES.values())


def source_path(typed: str) -> Path:
    """The shell may leave a ~ as it is, and make keeps a trailing blank."""
    return Path(os.path.expanduser(typed.strip()))


def top_folder(tarball: Path) -> str:
    """The pattern that its names begin with. They may have "./", a folder, both or neither."""
    with subprocess.Popen(["tar", "-tf", str(tarball)], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as tar:
        first = tar.stdout.readline() if tar.stdout else b""
        tar.terminate()
    return "*/" * min(first.count(b"/"), 2 if first.startswith(b"./") else 1)


def top_makefile(source: Path) -> bytes:
    if source.is_dir():
        return (source / "Makefile").read_bytes() if (source / "Makefile").is_file() else b""
    return subprocess.run(["tar", "-xOf", str(source), "--wildcards", "--occurrence",
                           "--no-wildcards-match-slash", top_folder(source) + "Makefile"],
                          capture_output=True).stdout


def version(source: Path) -> str:
    """That of a tree or a tarball, such as 6.12.8."""
    if not source.exists():
        sys.exit(f"{source} is missing: name a tree or tarball of Linux {WANTED} with LINUX_SRC=")
    fields = dict(re.findall(r"^(VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)$",
                             top_makefile(source).decode(errors="replace"), re.M))
    if len(fields) < 3:
        sys.exit(f"{source} is not a Linux source: it has no Makefile that gives a version")
    return "{VERSION}.{PATCHLEVEL}.{SUBLEVEL}".format(**fields)


def base(source: Path) -> str:
    found = version(source)
    major, minor, sublevel = map(int, found.split("."))
    for name, (series, first) in BASES.items():
        if (major, minor) == series and sublevel >= first:
            return name
    sys.exit(f"{source} is Linux {found}, but perf-extras builds on {WANTED}")


if __name__ == "__main__":
    print(base(source_path(sys.argv[1])))
