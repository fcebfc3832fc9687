#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Print a compilation database from the command lines that perf's build saves.

usage: compile_commands.py PERF_SOURCE_DIR OBJECT_DIR...
"""
import json
import re
import shlex
import sys
from pathlib import Path
from typing import Iterator

COMMAND = re.compile(r"^cmd_\S+ := (.*) (\S+\.c)$", re.M)


def entries(source: Path, objects: Path) -> Iterator[dict[str, str]]:
    for saved in sorted(objects.rglob(".*.o.cmd")):
        match = COMMAND.search(saved.read_text())
        if match and (source / match[2]).exists():
            # Through the link, so that editors and clang-tidy name the repository's file.
            file = str((source / match[2]).resolve())
            command = re.sub(r" -Wp,\S+", "", match[1]).replace("$(pound)", "#")
            yield {"directory": str(source), "file": file,
                   "command": f"{command} {shlex.quote(file)}"}


if __name__ == "__main__":
    json.dump([entry for objects in sys.argv[2:]
               for entry in entries(Path(sys.argv[1]), Path(objects))], sys.stdout, indent=1)
