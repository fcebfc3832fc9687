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

from bases import base, version
from overlay import PERF, hook_files, patched

PLAN = Path("tools/dev/series.txt")
PATCHES = PERF / "patches"
LEFT_OUT, COVER = "Not in the series", "Cover letter: "
OBJECT = re.compile(r"^perf\S* \+= (\S+)(\.o|/)\n", re.M)
INCLUDE = re.compile(r'^#include "(.*)"\n', re.M)


@dataclass
class Step:
    subject: str
    body: str
    patterns: list[str]
    bases: list[str]
    files: list[Path] = field(default_factory=list)


def output(*command: str | Path, cwd: Path, env: dict[str, str] | None = None) -> str:
    run = subprocess.run(command, cwd=cwd, env=env, stdout=subprocess.PIPE, text=True)
    if run.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return run.stdout


def read_plan(repo: Path) -> list[Step]:
    def marked(lines: list[str], mark: str) -> list[str]:
        return [word for line in lines if line.startswith(mark) for word in line.split()[1:]]

    steps = []
    for section in re.split(r"^== ", (repo / PLAN).read_text(), flags=re.M)[1:]:
        subject, *lines = section.splitlines()
        body = "\n".join(line for line in lines if not line.startswith(("+ ", "@ "))).strip()
        steps.append(Step(subject, body, marked(lines, "+ "), marked(lines, "@ ")))
    return steps


def fill_steps(repo: Path, plan: list[Step], our_base: str) -> list[Step]:
    """The base's patches, with their files. What only another base's patch names is left out."""
    steps = [step for step in plan if our_base in (step.bases or [our_base])]
    others = [step for step in plan if step not in steps]
    hooks = hook_files(repo / PATCHES, our_base)
    strays = []
    names = output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--",
                   "tools", "tests", "Documentation", cwd=repo).split("\0")
    for file in filter(lambda file: (repo / file).is_file(), map(Path, names)):
        is_hook = file.is_relative_to(PATCHES)
        if is_hook and repo / file not in hooks:
            continue
        name = str(PATCHES / hooks[repo / file] if is_hook else file)
        for step in steps if is_hook else steps + others:
            if any(fnmatchcase(name, pattern) for pattern in step.patterns):
                step.files.append(file)
                break
        else:
            strays.append(f"{file} belongs to no patch: add it to one in {PLAN}")
    if strays:
        sys.exit("\n".join(strays))
    return [step for step in steps if step.files and step.subject != LEFT_OUT]


def place(name: Path) -> Path:
    """Where a file goes in the kernel tree. 'perf test' would run what is in tests/shell."""
    if name.parts[0] == "tools":
        return name
    return PERF / re.sub("^tests/shell/", "tests/extras/", str(name))


def read(source: Path) -> str:
    """A picture comes out of write() as it went in here."""
    return source.read_bytes().decode(errors="surrogateescape")


def write(dest: Path, text: str, like: Path) -> None:
    dest.parent.mkdir(parents=True, exist_ok=True)
    dest.write_bytes(text.encode(errors="surrogateescape"))
    shutil.copymode(like, dest)


def without_shims(code: str) -> str:
    """The mainline series leaves out common/compat.h, and has its two macros expanded."""
    code = code.replace('#include "common/compat.h"\n', "")
    code = re.sub(r"COMPAT_SET_THREAD\((.+), (\w+)\)", r"\1.thread = \2", code)
    return re.sub(r"COMPAT_CALLBACK\(\w+,\s+(\w+)\)", r"\1", code)


def without_later_objects(name: Path, text: str, later: set[Path]) -> str:
    """A Build file, and commands.h, grow with the series: they name only what is there."""
    def keep(line: re.Match[str]) -> str:
        source = f"{line[1]}.c" if line[2] == ".o" else f"{line[1]}/Build"
        return "" if name.parent / source in later else line[0]

    if name == PERF / "commands.h":
        return INCLUDE.sub(lambda line: "" if PERF / line[1] in later else line[0], text)
    return OBJECT.sub(keep, text) if name.name == "Build" else text


def git_environment(repo: Path) -> dict[str, str]:
    """The same patches from the same commit, whatever the user's git is set to do."""
    maintainer = output(repo / "tools/dev/maintainer.sh", cwd=repo).strip()
    name, address = maintainer.removesuffix(">").rsplit(" <", 1)
    date = output("git", "log", "-1", "--no-show-signature", "--format=%cI", cwd=repo).strip()
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": address, f"GIT_{role}_DATE": date}
    return env


def apply(repo: Path, pristine: Path, cache: Path, files: list[Path], later: set[Path],
          linux: Path) -> None:
    """Makes the tree what it is with just these files of ours."""
    hooks = linux.with_name("patches")
    texts = {}
    for file in files:
        if file.is_relative_to(PATCHES):
            write(hooks / file.relative_to(PATCHES), read(repo / file), repo / file)
        elif (pristine / place(file)).exists():
            sys.exit(f"{file} collides with upstream's {place(file)}: rename it")
        else:
            texts[place(file)] = read(repo / file), repo / file
    for name, text in patched(hooks, pristine, cache).items():
        texts[PERF / name] = text, pristine / PERF / name
    is_mainline = base(pristine) == "mainline"
    for path, (text, like) in texts.items():
        text = without_later_objects(path, text, later)
        write(linux / path, without_shims(text) if is_mainline else text, like)


def fill_cover(letter: Path, plan: list[Step], linux: str) -> None:
    cover = next(step for step in plan if step.subject.startswith(COVER))
    text = letter.read_text().replace("*** SUBJECT HERE ***", cover.subject.removeprefix(COVER))
    blurb = f"{cover.body}\n\nThe patches are against Linux {linux}."
    # Not *.patch, which is what 'git am' is given.
    letter.with_suffix(".txt").write_text(text.replace("*** BLURB HERE ***", blurb))
    letter.unlink()


def main(repo: Path, pristine: Path, tree: Path, dest: Path) -> None:
    shutil.rmtree(dest, ignore_errors=True)
    plan = read_plan(repo)
    steps, env = fill_steps(repo, plan, base(pristine)), git_environment(repo)
    with tempfile.TemporaryDirectory() as scratch:
        linux = Path(scratch, "linux")

        def commit(message: str) -> None:
            output("git", "add", "--all", "--force", cwd=linux, env=env)
            output("git", "commit", "--signoff", "-m", message, cwd=linux, env=env)

        for name in patched(repo / PATCHES, pristine, tree / ".spatch"):
            original = pristine / PERF / name
            write(linux / PERF / name, original.read_text(), original)
        output("git", "init", "--initial-branch=main", cwd=linux, env=env)
        commit("The upstream files that we change")

        for number, step in enumerate(steps, 1):
            files = [file for done in steps[:number] for file in done.files]
            later = {place(file) for to_do in steps[number:] for file in to_do.files}
            apply(repo, pristine, tree / ".spatch", files, later, linux)
            commit(f"{step.subject}\n\n{step.body}")

        output("git", "format-patch", f"-{len(steps)}", "--zero-commit", "--no-signature",
               "--cover-letter", "-o", dest, cwd=linux, env=env)
    fill_cover(dest / "0000-cover-letter.patch", plan, version(pristine))
    print(f"Wrote {len(steps)} patches to {dest}")


if __name__ == "__main__":
    main(*(Path(arg).resolve() for arg in sys.argv[1:5]))
