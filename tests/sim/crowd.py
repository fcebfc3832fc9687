#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Record many threads of two processes that take short turns on the first --busy CPUs.

usage: crowd.py FILE [OPTION...]

Turns are as short as a sampling period or shorter, the CPUs idle in between, and the
clock speed and the period of cycles vary, so samples give only vague starts and ends.
"""
import argparse
import random

from perfdata import SPAN, Recording, add_options

START, LENGTH = 10**9, 200 * 10**6


def turns(rng, cpu):
    """(start, end, pid, tid). The first is long, and all CPUs have it in one process."""
    now = START + 30 * SPAN
    yield START, now, 1000, 1001 + cpu * 10
    while now < START + LENGTH:
        end, pid = now + int(rng.expovariate(1 / SPAN / 2)), rng.choice((1000, 1000, 2000))
        yield now, end, pid, pid + 1 + cpu * 10 + rng.randrange(10)
        now = end + rng.choice((0, int(rng.expovariate(1 / SPAN))))


def next_period(rng, options, event, hertz):
    """In the event's counts, and in nanoseconds of running."""
    rate = 1 if event == "cpu-clock" else hertz
    if options.period:
        return options.period, int(options.period / rate)
    span = SPAN if event == "cpu-clock" or rng.random() < 0.7 else rng.randrange(5000, 3 * SPAN)
    return int(span * rate), span


def samples(rng, options, event, cpu_turns):
    hertz = rng.uniform(1, 4)
    period, left = next_period(rng, options, event, hertz)
    for start, end, pid, tid in cpu_turns:
        while start + left < end:
            start += left
            yield start, pid, tid, period
            period, left = next_period(rng, options, event, hertz)
        left -= end - start


def main():
    parser = argparse.ArgumentParser()
    add_options(parser)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--busy", type=int, default=4)
    parser.add_argument("--lost", action="store_true", help="each CPU loses 5 ms in 40")
    options = parser.parse_args()

    rng, recording = random.Random(options.seed), Recording(options)
    for cpu in range(options.busy):
        cpu_turns, nr_lost = list(turns(rng, cpu)), 0
        for event_id, event in enumerate(filter(None, (options.event, options.also)), 1):
            for time, pid, tid, period in samples(rng, options, event, cpu_turns):
                if options.lost and (time // (20 * SPAN) + cpu) % 8 == 7:
                    nr_lost += 1
                    continue
                if nr_lost:
                    recording.lost(time, cpu, nr_lost)
                nr_lost = 0
                recording.sample(time, cpu, pid, tid, period, event_id=event_id)
    recording.save()


if __name__ == "__main__":
    main()
