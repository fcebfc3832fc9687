#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Record threads that queue for CPUs, sleep and wake each other, and print what each did.

usage: turns.py FILE [OPTION...]

The file has sched_switch and sched_waking of the whole machine. With --per-task it has those of
process 100 only, as 'perf record --wakeups' gives them. --switches adds switch records.

The truth is counted tick by tick, apart from the records. It is printed as these lines:

state TID STATE MICROSECONDS
waker TID WAKER MICROSECONDS    blocked time by who ended it, where 0 is an interrupt
preemptor TID HOLDER MICROSECONDS    runnable time by who had the CPU, where 0 is idle
wait MICROSECONDS               one for each wake-up, until its thread ran
parallelism THREADS SAMPLES     process 100's samples, by how many of its threads were running
"""
import argparse
import collections
import random

from perfdata import SPAN, Recording, add_options
from tracepoints import comm_of

START, TICK = 10**9, 10000
TARGET, PARENT = 100, 99
TIDS = [*range(TARGET, TARGET + 7), 200, 201, 300]


class Thread:
    def __init__(self, tid, work):
        self.pid, self.tid, self.work = tid // 100 * 100, tid, work
        self.state, self.ticks_in_state, self.cpu = "woken", 0, 0

    def enter(self, state):
        self.state, self.ticks_in_state = state, 0


class Machine:
    def __init__(self, options):
        self.rng, self.recording = random.Random(options.seed), Recording(options)
        self.per_task, self.now = options.per_task, START
        self.idle = Thread(0, 0)
        self.running = [self.idle] * options.cpus
        self.queues = [collections.deque() for _ in self.running]
        self.threads = [Thread(tid, self.rng.randrange(500, 1500)) for tid in TIDS]
        self.truth, self.waits = collections.Counter(), []
        for thread in self.threads:
            parent = PARENT if thread.pid == thread.tid else thread.pid
            if self.is_recorded(thread):
                self.recording.fork(START, 0, thread.pid, thread.tid, parent, parent)
                self.recording.name(thread.pid, thread.tid, comm_of(thread.tid), START)
            self.enqueue(thread)

    def is_recorded(self, thread):
        return thread.pid == TARGET or not self.per_task

    def count(self, kind, thread, key, ticks=1):
        if self.is_recorded(thread):
            self.truth[kind, thread.tid, key] += ticks * TICK // 1000

    def enqueue(self, thread):
        thread.cpu = self.rng.randrange(len(self.queues))
        self.queues[thread.cpu].append(thread)

    def record_switch(self, cpu, prev, letter, following):
        recording, origin = self.recording, (self.now, cpu, prev.pid, prev.tid)
        if self.is_recorded(prev) and letter == "X":
            recording.exit(*origin)
        # A task's own events end with it, before its last switch.
        is_own = self.is_recorded(prev) and not (self.per_task and letter == "X")
        if is_own:
            recording.sched(*origin, letter, following.tid)
        elif self.is_recorded(following):
            recording.arrive(*origin, letter, following.tid)
        if recording.options.switches and is_own:
            recording.switch(True, *origin)
        if recording.options.switches and self.is_recorded(following):
            recording.switch(False, self.now, cpu, following.pid, following.tid)

    def switch(self, cpu, letter):
        """Gives the CPU to the first in its queue."""
        prev = self.running[cpu]
        following = self.queues[cpu].popleft() if self.queues[cpu] else self.idle
        self.record_switch(cpu, prev, letter, following)
        if following.tid and following.state == "woken" and self.is_recorded(following):
            self.waits.append(following.ticks_in_state * TICK // 1000)
        prev.enter({"R": "preempted", "S": "sleep", "D": "io", "X": "dead"}[letter])
        following.enter("running")
        self.running[cpu] = following
        if prev.tid and letter == "R":
            self.queues[cpu].append(prev)

    def schedule(self, cpu):
        thread, luck = self.running[cpu], self.rng.random()
        if thread.tid and not thread.work:
            self.switch(cpu, "X")
        elif thread.tid and luck < 0.02:
            self.switch(cpu, self.rng.choice("SSD"))
        elif self.queues[cpu] and (not thread.tid or luck < 0.04):
            self.switch(cpu, "R")

    def wake(self, thread):
        cpu = self.rng.randrange(len(self.running))
        waker = self.running[cpu]
        by_interrupt = not waker.tid or self.rng.random() < 0.3
        if self.is_recorded(thread):
            record = self.recording.interrupt if by_interrupt else self.recording.wake
            record(self.now, cpu, waker.pid, waker.tid, thread.tid)
        self.count("waker", thread, 0 if by_interrupt else waker.tid, thread.ticks_in_state)
        thread.enter("woken")
        self.enqueue(thread)

    def run(self, thread):
        thread.work -= 1
        if thread.work % (SPAN // TICK) or not self.is_recorded(thread):
            return
        self.recording.sample(self.now + TICK // 2, thread.cpu, thread.pid, thread.tid)
        if thread.pid == TARGET:
            self.truth["parallelism", sum(other.pid == TARGET for other in self.running)] += 1

    def tick(self):
        for thread in self.threads:
            self.count("state", thread, thread.state)
            thread.ticks_in_state += 1
            if thread.state == "running":
                self.run(thread)
            elif thread.state in ("preempted", "woken"):
                self.count("preemptor", thread, self.running[thread.cpu].tid)

        self.now += TICK
        for cpu in range(len(self.running)):
            self.schedule(cpu)
        self.threads = [thread for thread in self.threads if thread.state != "dead"]
        for thread in self.threads:
            if thread.state in ("sleep", "io") and thread.ticks_in_state and \
                    self.rng.random() < 0.015:
                self.wake(thread)


def main():
    parser = argparse.ArgumentParser()
    add_options(parser)
    parser.add_argument("--seed", type=int, default=1)
    parser.set_defaults(event="cpu-clock", tracepoints=True)
    machine = Machine(parser.parse_args())
    while machine.threads:
        machine.tick()
    machine.recording.save()
    for key, value in machine.truth.items():
        print(*key, value)
    for wait in machine.waits:
        print("wait", wait)


if __name__ == "__main__":
    main()
