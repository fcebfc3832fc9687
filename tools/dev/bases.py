#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The versions of Linux that we build on. Prints the base of a source, or why it is none.

usage: bases.py SOURCE
"""
import re
import subprocess
import sys
from pathlib import Path

# Each base's series of releases, and the first of them that is known to build.
BASES = {"6.12": ((6, 12), 8), "mainline": ((7, 3), 0)}
WANTED = " or ".join(f"{major}.{minor}.y" + (f" from {major}.{minor}.{first} on" if first else "")
                     for (major, minor), first in BASES.values())


def top_makefile(source: Path) -> str:
    if source.is_dir():
        return (source / "Makefile").read_text() if (source / "Makefile").is_file() else ""
    return subprocess.run(["tar", "-xOf", str(source), "--wildcards", "--occurrence",
                           "--no-wildcards-match-slash", "*/Makefile"],
                          capture_output=True, text=True).stdout


def version(source: Path) -> str:
    """That of a tree or a tarball, such as 6.12.8."""
    if not source.exists():
        sys.exit(f"{source} is missing: name a tree or tarball of Linux {WANTED} with LINUX_SRC=")
    fields = dict(re.findall(r"^(VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)$", top_makefile(source),
                             re.M))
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
    print(base(Path(sys.argv[1]).expanduser()))
