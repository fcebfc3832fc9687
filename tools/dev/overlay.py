#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Lay our files, semantic patches and fragments over a copy of pristine upstream.

usage: overlay.py REPOSITORY PRISTINE TREE
"""
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from bases import BASES, base

PERF = Path("tools/perf")
RULE = re.compile(r"^// in (\S+)(?:, (\d+) times)?\n@ *(\w+)[^@\n]*@\n(.*?)(?=^// in |\Z)",
                  re.M | re.S)
MAX_COLUMNS = 100
# A literal, a parenthesis, or in the group something that a line of C may end with.
TOKEN = re.compile(r"""'(?:\\.|[^'])*'|"(?:\\.|[^"])*"|[()]|(,|&&|\|\||\?:)(?= )""")


def squeeze(code: str) -> str:
    return re.sub(r"\s+", "", code)


@dataclass
class Rule:
    name: str
    target: str
    times: int
    text: str

    def applied(self, before: str, after: str) -> int:
        """spatch does not say how often a rule matched: count its first added lines."""
        added = re.search(r"(?:^\+.*\n)+", self.text, re.M)
        if not added:
            sys.exit(f"rule {self.name} adds no line, so its effect cannot be checked")
        witness = squeeze(re.sub(r"^\+", "", added.group(), flags=re.M))
        return squeeze(after).count(witness) - squeeze(before).count(witness)


def read_rules(cocci: Path) -> list[Rule]:
    text = cocci.read_text()
    rules = [Rule(f"{cocci.name}:{m[3]}", m[1], int(m[2] or 1), m[0])
             for m in RULE.finditer(text)]
    if len(rules) != len(re.findall(r"^@@$", text, re.M)):
        sys.exit(f"{cocci}: each rule needs a name and, on the line before it, '// in FILE'")
    return rules


def wrap(line: str) -> str:
    """Breaks a long line after its outermost operator or comma, as late as fits."""
    if len(line.expandtabs()) <= MAX_COLUMNS:
        return line
    columns = [len(line[:-len(line.lstrip())].expandtabs()) + 8]
    breaks = []
    for token in TOKEN.finditer(line):
        column = len(line[:token.end()].expandtabs())
        if token[0] == "(":
            columns.append(column)
        elif token[0] == ")" and len(columns) > 1:
            columns.pop()
        elif token[1] and column <= MAX_COLUMNS:
            breaks.append((-len(columns), token.end(), columns[-1]))
    if not breaks:
        return line
    _, end, column = max(breaks)
    indent = "\t" * (column // 8) + " " * (column % 8)
    return f"{line[:end]}\n{wrap(indent + line[end + 1:])}"


def restyle(source: str, result: str) -> str:
    """spatch puts an added 'if' on the line of the statement that it guards, and the braces of an
    added row of strings on lines of their own. It splits '?:', and joins lines of any length."""
    def mend(line: str) -> str:
        line = re.sub(r"^(\t+)(if \((?:[^()]|\([^()]*\))*\)) (\w.*;)$", r"\1\2\n\1\t\3", line)
        return "\n".join(map(wrap, line.replace(" ? : ", " ?: ").split("\n")))

    result = re.sub(r'^(\t+)\{\n\1 (".*")\n\1\},$', r"\1{\2},", result, flags=re.M)
    upstream = set(source.split("\n"))
    return "\n".join(line if line in upstream else mend(line) for line in result.split("\n"))


def spatch(source: str, rules: list[Rule]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        target, script = Path(scratch, Path(rules[0].target).name), Path(scratch, "rules.cocci")
        target.write_text(source)
        script.write_text("".join(rule.text for rule in rules))
        run = subprocess.run(["spatch", "--very-quiet", "--no-includes", "--no-show-diff",
                              "--in-place", "--sp-file", str(script), str(target)],
                             capture_output=True, text=True)
        if run.returncode:
            sys.exit(f"spatch failed on {rules[0].target}:\n{run.stdout}{run.stderr}")
        result = restyle(source, target.read_text())
    wrong = [f"rule {rule.name} applied {count} times in {rule.target}, not {rule.times}"
             for rule in rules if (count := rule.applied(source, result)) != rule.times]
    if wrong:
        sys.exit("\n".join(wrong))
    return result


def cached_spatch(source: str, rules: list[Rule], cache: Path) -> str:
    """So that a change to one rule patches only its own file again."""
    inputs = Path(__file__).read_text() + source + "".join(rule.text for rule in rules)
    result = cache / hashlib.sha256(inputs.encode()).hexdigest()
    if not result.exists():
        print(f"  SPATCH  {rules[0].target}\n", end="", flush=True)
        cache.mkdir(exist_ok=True)
        result.with_suffix(".new").write_text(spatch(source, rules))
        result.with_suffix(".new").rename(result)
    return result.read_text()


def append(source: str, fragment: str) -> str:
    """A man page keeps SEE ALSO as its last section."""
    body, heading, rest = source.partition("\nSEE ALSO\n")
    return f"{body}\n{fragment}{heading}{rest}" if heading else source + fragment


def hook_files(patches: Path, our_base: str) -> dict[Path, Path]:
    """The files of patches/ that hold for a base, each with its name outside the base's folder."""
    names = {path: path.relative_to(patches) for path in patches.rglob("*") if path.is_file()}
    ours = {path: name.relative_to(our_base) if name.parts[0] == our_base else name
            for path, name in names.items()}
    return {path: ours[path] for path in sorted(ours, key=lambda path: (ours[path], path))
            if ours[path].parts[0] not in BASES}


def patched(patches: Path, pristine: Path, cache: Path) -> dict[str, str]:
    """The new text of each upstream file that we change, by its path under tools/perf."""
    hooks = hook_files(patches, base(pristine))
    rules = [rule for path in hooks if path.suffix == ".cocci" for rule in read_rules(path)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = {name: pool.submit(cached_spatch, (pristine / PERF / name).read_text(),
                                  [rule for rule in rules if rule.target == name], cache)
                for name in sorted({rule.target for rule in rules})}
    failures = [str(job.exception()) for job in jobs.values() if job.exception()]
    if failures:
        sys.exit("\n".join(failures))
    files = {name: job.result() for name, job in jobs.items()}
    for fragment in (path for path in hooks if path.suffix != ".cocci"):
        name = str(Path(*hooks[fragment].parts[1:]))
        source = files.get(name) or (pristine / PERF / name).read_text()
        files[name] = append(source, fragment.read_text())
    return files


def our_files(repo: Path) -> Iterator[tuple[Path, Path]]:
    """Each file of ours, with its place in the kernel tree."""
    for path in sorted((repo / "tools").rglob("*")):
        place = path.relative_to(repo)
        if (path.is_file() and place.parts[1] != "dev" and "patches" not in place.parts
                and not path.name.startswith(".")):
            yield path, place
    for path in sorted((repo / "Documentation").glob("*.txt")):
        yield path, PERF / path.relative_to(repo)


def link(repo: Path, pristine: Path, tree: Path, old: list[str]) -> list[str]:
    links = {str(place): path for path, place in our_files(repo)}
    for place in set(old) - set(links):
        (tree / place).unlink(missing_ok=True)
    for place, path in links.items():
        if os.path.lexists(pristine / place):
            sys.exit(f"{path} collides with upstream's {place}: rename it")
        if (tree / place).resolve() != path.resolve():
            (tree / place).parent.mkdir(parents=True, exist_ok=True)
            (tree / place).unlink(missing_ok=True)
            (tree / place).symlink_to(path)
    return list(links)


def update(path: Path, text: str) -> None:
    """Leave the mtime of an unchanged file alone."""
    if path.read_text() != text:
        path.write_text(text)


def main(repo: Path, pristine: Path, tree: Path) -> None:
    stamp, source = tree / ".overlay", (pristine / ".source").read_text()
    state = json.loads(stamp.read_text()) if stamp.exists() else {}
    if state.get("source") != source:
        shutil.rmtree(tree, ignore_errors=True)
        shutil.copytree(pristine, tree, symlinks=True)
        version = tree / "PERF-VERSION-FILE"
        version.write_text(version.read_text().replace('"\n', '-extras"\n'))
        state = {"source": source, "links": [], "patched": []}

    state["links"] = link(repo, pristine, tree, state["links"])
    stamp.write_text(json.dumps(state))

    files = patched(repo / PERF / "patches", pristine, tree / ".spatch")
    for name in set(state["patched"]) | set(files):
        update(tree / PERF / name, files.get(name) or (pristine / PERF / name).read_text())
    state["patched"] = list(files)
    stamp.write_text(json.dumps(state))


if __name__ == "__main__":
    main(*(Path(arg).resolve() for arg in sys.argv[1:4]))
