#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Run our unit and shell tests, and upstream's suite against stock's results."""
import argparse
import collections
import concurrent.futures
import contextlib
import fnmatch
import functools
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import sanitizer

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"
TIMEOUT, SLOW_TIMEOUT = 300, 3600
# How many scripts of tests/side-by-side.list run at once. Most of them wait more than they work.
LANES = 4
VERDICT = re.compile(r"^ *[\d.]+: (.*?) *: ((?:Ok|Skip|FAILED).*)$", re.M)
# They add probes, drive ftrace or pin BPF objects.
MACHINE_WIDE = re.compile(r"probe|ftrace|vfs_getname|SDT|--bpf-counters", re.I)
# It polls a thousand times for a child that is about to end, so the child must get to end first.
RACES_ITS_CHILD = "Number of exit events of a simple workload"


def execute(command, timeout=TIMEOUT, **options):
    """The exit status and output. Whatever the command leaves running is ended."""
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                 start_new_session=True, **options)
        try:
            status = child.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            try:
                os.killpg(child.pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
            child.wait()
        output.seek(0)
        text = output.read().decode(errors="replace")
    return status, text + ("\ntimed out" if status is None else "")


def run_ours(program, name, timeout):
    status, output = execute([program, name], timeout)
    if status == 77:
        return SKIPPED, output.strip().splitlines()[-1]
    return (PASSED, "") if status == 0 else (FAILED, output)


def scripts(folder):
    return [path for path in sorted(Path(__file__).with_name(folder).glob("*.sh"))
            if os.access(path, os.X_OK)]


def our_tests(programs, timeout=TIMEOUT):
    for program in programs:
        for name in subprocess.check_output([program], text=True).split():
            yield (f"{program.stem}/{name}",
                   functools.partial(run_ours, program.resolve(), name, timeout))


def take_turns():
    """Keeps this process and its children from running side by side, or preempting each other."""
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


class Upstream:
    """One build's 'perf test'."""

    def __init__(self, prefix):
        self.prefix = prefix
        listing = self.run("list")
        self.numbers = {name.strip(): number for number, name in
                        re.findall(r"^ *(\d+): (.*)$", listing, re.M)}

    def run(self, *args, **options):
        # Not from our root, where perf would take tests/shell for its own. The folder
        # has tests/attr where upstream's attribute test looks for it.
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "tests").symlink_to(self.prefix / "libexec/perf-core/tests")
            Path(scratch, "perf").symlink_to(self.prefix / "bin/perf")
            path = f"{self.prefix}/bin:/usr/bin:{os.environ['PATH']}"
            return execute([self.prefix / "bin/perf", "test", *args], cwd=scratch,
                           env={**os.environ, "HOME": scratch, "PATH": path}, **options)[1]

    def results(self, name):
        """The verdict on each part of a suite, and the output."""
        output = self.run("-v", self.numbers[name],
                          preexec_fn=take_turns if name == RACES_ITS_CHILD else None)
        return dict(VERDICT.findall(output)), output


def run_upstream(ours, stock, name):
    if MACHINE_WIDE.search(name) and not os.environ.get("MACHINE_WIDE"):
        return SKIPPED, "needs MACHINE_WIDE=1, as it changes the machine's state"
    got, output = ours.results(name)
    if got and all(verdict == "Ok" for verdict in got.values()):
        return PASSED, ""

    # Stock runs only when it has to decide. On a noisy machine one miss proves little.
    want, _ = stock.results(name)
    for retry in (True, False):
        if all(got.get(part) == "Ok" for part in want if want[part] == "Ok"):
            break
        if not retry:
            return FAILED, f"passes on stock, but:\n{output}"
        got, output = ours.results(name)

    if "Ok" in got.values():
        return PASSED, ""
    return SKIPPED, f"needs to pass on stock, which says: {next(iter(want.values()), 'nothing')}"


def upstream_tests(build):
    ours, stock = Upstream(build), Upstream(build / "stock")
    if not stock.numbers or set(stock.numbers) - set(ours.numbers):
        sys.exit("our perf does not list all of stock's tests")
    for name in stock.numbers:
        yield f"upstream/{name}", functools.partial(run_upstream, ours, stock, name)


def expand(pattern, names, path, has_all):
    matches = fnmatch.filter(names, pattern)
    if has_all and not matches:
        sys.exit(f"{path}: no test is called {pattern}")
    return set(matches)


def select(tests, path, has_all=True):
    """The names in a list, each with its line. tests/quick.list describes the format."""
    names, chosen = [name for name, _ in tests], {}
    for number, line in enumerate(path.read_text().splitlines()):
        script, *words = line.partition("#")[0].split() or [""]
        if script and not words:
            sys.exit(f"{path}: no test follows {script}")
        for word in words:
            matches = expand(f"{script}/{word.lstrip('!')}", names, path, has_all)
            chosen.update(dict.fromkeys(matches, None if word.startswith("!") else number))
    return {name: number for name, number in chosen.items() if number is not None}


def run_sanitized(reports, run):
    verdict, detail = run()
    ours = reports.take_ours()
    return (FAILED, f"FAILED: {ours}\n{detail}") if ours else (verdict, detail)


def collect(options, build):
    """The tests to run, and the names of those that may run side by side.

    A test is a name, and a function that returns its verdict and some detail.
    """
    together, listing = {}, Path(__file__).with_name("side-by-side.list")
    # In a kernel tree, the folder "shell" is upstream's.
    shell = scripts("extras" if Path(__file__).with_name("extras").is_dir() else "shell")
    if options.folder:
        tests = list(our_tests(scripts(options.folder), SLOW_TIMEOUT))
    elif options.list:
        tests = list(our_tests([build / "tests/unit", *shell]))
        chosen = select(tests, options.list)
        tests = [(name, run) for name, run in tests if name in chosen]
    else:
        tests = list(our_tests([build / "tests/unit", build / "tests/unit-sanitized", *shell]))
        if options.upstream and not options.sanitized:
            tests += upstream_tests(build)
            together = select(tests, listing) if listing.exists() else {}
    tests = [(name, run) for name, run in tests if re.search(options.regex, name)]
    if options.sanitized:
        os.environ["PERF"] = str(options.sanitized.resolve() / "bin/perf")
        reports = sanitizer.Reports(options.sanitized)
        if listing.exists() and not options.regex:
            together = select(tests, listing, has_all=False)
            # A report does not say which test it came from, so these share a verdict on theirs.
            tests.insert(0, ("side-by-side/no_reports", lambda: (PASSED, "")))
        tests = [(name, run if name in together else functools.partial(run_sanitized, reports, run))
                 for name, run in tests]
    return tests, together


def first_cause(detail):
    return detail[max(detail.find("FAILED"), 0):].strip().partition("\n")[0][:200]


def run_all(tests, together):
    counts = collections.Counter()
    failures, lanes, lock = [], collections.defaultdict(list), threading.Lock()

    def run_in_turn(some, again=None):
        for name, run in some:
            start = time.monotonic()
            verdict, detail = run()
            if verdict != PASSED and again is not None:
                again.append((name, run))
                if verdict == FAILED:
                    print(f"{name} will run again, alone: {first_cause(detail)}", flush=True)
                continue
            with lock:
                counts[verdict] += 1
                if verdict == FAILED:
                    failures.append((name, detail))
                progress = f"[{sum(counts.values()):{len(str(len(tests)))}}/{len(tests)}]"
                print(f"{progress} {verdict:7} {time.monotonic() - start:5.1f}s  {name}", end="")
                print(f"\n{detail}" if verdict == FAILED else f": {detail}" if detail else "",
                      flush=True)

    for name, run in tests:
        lanes[name.partition("/")[0] if name in together else None].append((name, run))
    alone, again = lanes.pop(None, []), []
    # In the list's order, which has the longest first.
    with concurrent.futures.ThreadPoolExecutor(LANES) as pool:
        list(pool.map(functools.partial(run_in_turn, again=again),
                      sorted(lanes.values(), key=lambda it: together[it[0][0]])))
    run_in_turn(again + alone)
    # Again, for whoever sees only the end of a long log.
    for name, detail in failures:
        print(f"{name}: {first_cause(detail)}")
    print(f"{counts[PASSED]} passed, {counts[FAILED]} failed, {counts[SKIPPED]} skipped")
    return bool(counts[FAILED])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in "dist", "vm":
        parser.add_argument(f"--{folder}", dest="folder", action="store_const", const=folder,
                            help=f"run the slow tests in tests/{folder} instead")
    parser.add_argument("--list", type=Path, help="run only the tests that this file names")
    parser.add_argument("--no-upstream", dest="upstream", action="store_false",
                        help="leave out upstream's suite")
    parser.add_argument("--sanitized", type=Path, metavar="DIR",
                        help="test the perf that 'make sanitized' built there, and its reports")
    parser.add_argument("build", type=Path, help="the build's folder")
    parser.add_argument("regex", nargs="?", default="", help="run only the tests that match")
    options = parser.parse_args()

    build = options.build.resolve()
    os.environ["BUILD"] = str(build)
    tests, together = collect(options, build)
    if not tests:
        sys.exit(f"no test's name matches '{options.regex}'")
    return run_all(tests, together)


if __name__ == "__main__":
    sys.exit(main())
