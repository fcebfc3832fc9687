#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Hold the sources against the map of folders in Documentation/architecture.md.

usage: structure.py REPOSITORY OBJECTS

Prints each problem on a line, and then how many uses it has checked. A module is a .c file
and its header. One uses another if it includes that header, or if its object file in OBJECTS
needs a symbol of the other's.
"""
import collections
import graphlib
import os
import re
import subprocess
import sys
from pathlib import Path

ROW = re.compile(r"^\| `([\w/-]+)/` \|.*\| (.*) \|$", re.M)
OPENING_COMMENT = re.compile(r"[^\n]*SPDX[^\n]*\n/\*")


def read_map(repository):
    """For each folder, those that it may use, directly or through others."""
    text = (repository / "Documentation/architecture.md").read_text()
    below = {folder: set(re.findall(r"`([\w/-]+)/`", uses)) for folder, uses in ROW.findall(text)}
    for folder in graphlib.TopologicalSorter(below).static_order():
        below[folder] = below[folder].union(*(below[lower] for lower in below[folder]))
    return below


def read_modules(root):
    modules = collections.defaultdict(list)
    for path in sorted(root.rglob("*.[ch]")):
        name = str(path.relative_to(root).with_suffix(""))
        if not name.startswith(("tests/", "util/")):
            modules[name].append(path)
    return modules


def symbols(path, which):
    if not path.exists():
        return []
    return subprocess.check_output(["nm", "-gj", which, path], text=True).split()


def find_uses(modules, objects):
    built = {name: objects / f"{name}.o" for name, paths in modules.items()
             if paths[0].suffix == ".c"}
    owners = {symbol: name for name, path in built.items()
              for symbol in symbols(path, "--defined-only")}
    uses = {}
    for name, paths in modules.items():
        used = {header for path in paths
                for header in re.findall(r'#include "(.*)\.h"', path.read_text())}
        if name in built:
            used.update(map(owners.get, symbols(built[name], "--undefined-only")))
        uses[name] = used & modules.keys() - {name}
    return uses


def problems(modules, uses, below):
    for name, paths in modules.items():
        folder = os.path.dirname(name)
        if not OPENING_COMMENT.match(paths[-1].read_text()):
            yield f"{name}{paths[-1].suffix} does not open with what it is for"
        # The commands, which are in no folder, may use all.
        if folder and folder not in below:
            yield f"{folder}/ is not on the map"
        elif folder:
            yield from (f"{name} may not use {used}" for used in sorted(uses[name])
                        if os.path.dirname(used) not in {folder, *below[folder]})
    while True:
        try:
            return graphlib.TopologicalSorter(uses).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            yield f"a circle: {' uses '.join(circle)}"
            uses[circle[0]].remove(circle[1])


def main(repository, objects):
    modules = read_modules(repository / "tools/perf")
    uses = find_uses(modules, objects)
    nr_uses = sum(map(len, uses.values()))
    found = dict.fromkeys(problems(modules, uses, read_map(repository)))
    print(*found, f"{nr_uses} uses", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
