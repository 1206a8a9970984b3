"""Results files with made-up figures, for the tests of `compare` and `history`."""

import hashlib
import json
import random
from pathlib import Path
from typing import Any

Cell = dict[str, Any]


def cell(name: str, rounds: list[list[float]], **fields: Any) -> Cell:
    """`rounds` holds each round's times in microseconds."""
    solver, instance = name.split("/", 1)
    return {
        "name": name,
        "solver": solver,
        "instance": instance,
        "group": "made-up",
        "label": instance,
        "problem_digest": "d1",
        "status": "ok",
        "threads": 1,
        "has_answer": True,
        "value": 2**60,
        "optimum": 2**60,
        "work": 5000,
        "bytes_requested": 8000,
        "yardstick_seconds": 5e-5,
        "rounds": rounds,
    } | fields


def noisy(level: float, seed: int, spread: float = 0.01, rounds: int = 10) -> list[list[float]]:
    """Rounds that differ by `spread`, each with five repetitions that are nearly alike."""
    source = random.Random(seed)
    centres = [level * source.lognormvariate(0, spread) for _ in range(rounds)]
    return [[centre * source.lognormvariate(0, 1e-4) for _ in range(5)] for centre in centres]


def write_run(path: Path, cells: list[Cell], **context: Any) -> Path:
    document = {
        "context": {
            "knapbench_format": 1,
            "fingerprint": "f1",
            "machine": {"cpu": "Made-up", "cores": 2},
            "build": {"commit": "unknown", "compiler": "GNU 12", "flags": "-O3"},
            "suite": "made-up",
        }
        | context,
        "cells": [{key: each[key] for key in each if key != "rounds"} for each in cells],
        "benchmarks": [
            {"name": each["name"], "real_time": time, "time_unit": "us", "round": number}
            for each in cells
            for number, times in enumerate(each["rounds"])
            for time in times
        ],
    }
    path.write_text(json.dumps(document))
    return path


class Store:
    """Writes a history's files directly. Commits are numbers, and follow each other by default."""

    def __init__(self, knapbench, folder):
        self.knapbench, self.folder = knapbench, folder
        self.numbers, self.lines = {}, {}
        folder.mkdir()

    def hash(self, number):
        made = hashlib.sha1(str(number).encode()).hexdigest()
        self.numbers[made] = number
        return made

    def number(self, commit):
        return self.numbers[commit]

    def add(
        self,
        number,
        cells,
        *,
        parents=None,
        format_=2,
        label=None,
        reference=None,
        ratios=None,
        error=None,
        place=None,
        **context,
    ):
        if parents is None:
            parents = [number - 1] if number else []
        line = self.lines[number] = [parents[0], *self.lines[parents[0]][:99]] if parents else []
        listed = line if format_ == 2 else [*parents, *reversed(parents), *line[1:]]
        history = {
            "format": format_,
            "commit": label or self.hash(number),
            "subject": f"Change {number}",
            "depth": 0,
            "committed": 1_700_000_000 + 40_000 * number,
            "added": number,
            "ancestors": "" if label else "".join(f" {self.hash(each)[:12]}" for each in listed),
        }
        if ratios:
            history["reference"] = self.hash(reference)
            history["ratios"] = {
                name: {"ratio": ratio, "error": error, "freedom": 5}
                for name, ratio in ratios.items()
            }
        write_run(self.folder / f"{number}.json", cells, history=history | (place or {}), **context)

    def read(self):
        return json.loads(self.knapbench("history", "--store", self.folder, "--json").stdout)

    def steps(self):
        return [
            (
                step["name"],
                step["signal"],
                *map(self.number, (step["last_before"], step["first_after"])),
            )
            for step in self.read()["steps"]
        ]
