"""A table solver for a made-up project. The file `extra` gives a share of needless work."""

from pathlib import Path

EXTRA = float(Path("extra").read_text())


def add_item(row, weight, value):
    return row[:weight] + [
        max(left, taken + value) for left, taken in zip(row[weight:], row, strict=False)
    ]


def solve(memory, runtimes, max_memory):
    weights = [round(size * 10000) for size in memory]
    room = round(max_memory * 10000)
    rows = [[0] * (room + 1)]
    cells = 0
    for weight, value in zip(weights, runtimes, strict=True):
        rows.append(add_item(rows[-1], weight, value))
        cells += max(room + 1 - weight, 0)
    for start in range(0, int(EXTRA * cells), room):
        add_item(rows[-1][: int(EXTRA * cells) - start], 1, 1)
    saved = []
    for item in reversed(range(len(weights))):
        if rows[item + 1][room] != rows[item][room]:
            saved.append(item)
            room -= weights[item]
    return sum(runtimes[item] for item in saved), saved, []
