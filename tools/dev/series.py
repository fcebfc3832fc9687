#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Write our changes as patches for 'git am', as series.txt divides them.

usage: series.py REPOSITORY PRISTINE TREE DEST
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from overlay import PERF, patched

PLAN = Path("tools/dev/series.txt")
PATCHES = PERF / "patches"
LEFT_OUT = "Not in the series"


@dataclass
class Step:
    subject: str
    body: str
    patterns: list[str]
    files: list[Path] = field(default_factory=list)


def output(*command: str | Path, cwd: Path, env: dict[str, str] | None = None) -> str:
    run = subprocess.run(command, cwd=cwd, env=env, stdout=subprocess.PIPE, text=True)
    if run.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return run.stdout


def read_plan(repo: Path) -> list[Step]:
    steps = []
    for section in re.split(r"^== ", (repo / PLAN).read_text(), flags=re.M)[1:]:
        subject, *lines = section.splitlines()
        body = "\n".join(line for line in lines if not line.startswith("+ ")).strip()
        steps.append(Step(subject, body, [pattern for line in lines if line.startswith("+ ")
                                          for pattern in line.split()[1:]]))

    strays = []
    names = output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--",
                   "tools", "tests", "Documentation", cwd=repo).split("\0")
    for name in filter(lambda name: (repo / name).is_file(), names):
        for step in steps:
            if any(fnmatchcase(name, pattern) for pattern in step.patterns):
                step.files.append(Path(name))
                break
        else:
            strays.append(f"{name} belongs to no patch: add it to one in {PLAN}")
    if strays:
        sys.exit("\n".join(strays))
    return [step for step in steps if step.files and step.subject != LEFT_OUT]


def place(name: Path) -> Path:
    """Where a file goes in the kernel tree. 'perf test' would run what is in tests/shell."""
    if name.parts[0] == "tools":
        return name
    return PERF / re.sub("^tests/shell/", "tests/extras/", str(name))


def copy(source: Path, dest: Path) -> None:
    dest.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, dest)


def git_environment(repo: Path) -> dict[str, str]:
    """The same patches from the same commit, whatever the user's git is set to do."""
    maintainer = output(repo / "tools/dev/maintainer.sh", cwd=repo).strip()
    name, address = maintainer.removesuffix(">").rsplit(" <", 1)
    date = output("git", "log", "-1", "--no-show-signature", "--format=%cI", cwd=repo).strip()
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": address, f"GIT_{role}_DATE": date}
    return env


def main(repo: Path, pristine: Path, tree: Path, dest: Path) -> None:
    shutil.rmtree(dest, ignore_errors=True)
    steps, env = read_plan(repo), git_environment(repo)
    with tempfile.TemporaryDirectory() as scratch:
        linux, hooks = Path(scratch, "linux"), Path(scratch, "patches")

        def commit(message: str) -> None:
            output("git", "add", "--all", "--force", cwd=linux, env=env)
            output("git", "commit", "--signoff", "-m", message, cwd=linux, env=env)

        for name in patched(repo / PATCHES, pristine, tree / ".spatch"):
            copy(pristine / PERF / name, linux / PERF / name)
        output("git", "init", "--initial-branch=main", cwd=linux, env=env)
        commit("The upstream files that we change")

        for step in steps:
            for file in step.files:
                if file.is_relative_to(PATCHES):
                    copy(repo / file, hooks / file.relative_to(PATCHES))
                elif (pristine / place(file)).exists():
                    sys.exit(f"{file} collides with upstream's {place(file)}: rename it")
                else:
                    copy(repo / file, linux / place(file))
            for name, text in patched(hooks, pristine, tree / ".spatch").items():
                (linux / PERF / name).write_text(text)
            commit(f"{step.subject}\n\n{step.body}")

        output("git", "format-patch", f"-{len(steps)}", "--zero-commit", "--no-signature",
               "-o", dest, cwd=linux, env=env)
    print(f"Wrote {len(steps)} patches to {dest}")


if __name__ == "__main__":
    main(*(Path(arg).resolve() for arg in sys.argv[1:5]))
