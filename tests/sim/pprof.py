#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Decode a pprof file, check that its references hold, and print it as JSON.

usage: pprof.py FILE

It shares no code with the writer. 'make test-readers' has the real reader check the same.
"""
import collections
import gzip
import json
import sys


def varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 0x7f) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def message(data):
    """The values of each field: numbers, or bytes."""
    fields, at = collections.defaultdict(list), 0
    while at < len(data):
        tag, at = varint(data, at)
        value, at = varint(data, at)
        assert tag & 7 in (0, 2), f"wire type {tag & 7}"
        if tag & 7:
            assert at + value <= len(data), "a field is cut"
            value, at = data[at:at + value], at + value
        fields[tag >> 3].append(value)
    return fields


def numbers(values):
    """A repeated field may be packed."""
    for value in values:
        at = 0
        while isinstance(value, bytes) and at < len(value):
            number, at = varint(value, at)
            yield number
        if isinstance(value, int):
            yield value


def one(fields, number):
    return fields[number][-1] if fields[number] else 0


def by_id(items):
    table = {one(item, 1): item for item in map(message, items)}
    assert 0 not in table and len(table) == len(items), "an id is 0, or is used twice"
    return table


def decode(profile):
    texts = [text.decode() for text in profile[6]]
    assert texts[0] == ""
    mappings, locations, functions = (by_id(profile[field]) for field in (3, 4, 5))
    types = [f"{texts[one(kind, 1)]}/{texts[one(kind, 2)]}" for kind in map(message, profile[1])]
    samples = []
    for sample in map(message, profile[2]):
        places = [locations[number] for number in numbers(sample[1])][::-1]
        names = [texts[one(functions[one(message(one(place, 4)), 1)], 2)] for place in places]
        leaf = mappings[one(places[-1], 2)] if one(places[-1], 2) else message(b"")
        values = list(numbers(sample[2]))
        assert len(values) == len(types)
        samples.append({
            "stack": ";".join(names), "values": values,
            "binary": texts[one(leaf, 5)], "build_id": texts[one(leaf, 6)],
            "labels": {texts[one(pair, 1)]: texts[one(pair, 2)]
                       for pair in map(message, sample[3])}})
    return {"types": types, "samples": samples, "time": one(profile, 9),
            "duration": one(profile, 10), "comments": [texts[i] for i in numbers(profile[13])]}


if __name__ == "__main__":
    with gzip.open(sys.argv[1]) as file:
        json.dump(decode(message(file.read())), sys.stdout)
