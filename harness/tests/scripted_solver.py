"""An outside solver that misbehaves on request: scripted_solver.py BEHAVIOUR [FILE]."""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path


def best(problem):
    items = range(len(problem["weights"]))
    subsets = (s for size in range(len(items) + 1) for s in itertools.combinations(items, size))
    fitting = (s for s in subsets if sum(problem["weights"][i] for i in s) <= problem["capacity"])
    return list(max(fitting, key=lambda s: sum(problem["values"][i] for i in s)))


def stall_on_third_start(log):
    """Notes each start in the log. The third stalls, with a child of its own."""
    with log.open("a") as file:
        file.write("started\n")
    if log.read_text().count("\n") == 3:
        sleeper = subprocess.Popen(["sleep", "120"], start_new_session=True)
        pending = log.with_suffix(".pending")
        pending.write_text(f"{os.getppid()} {os.getpid()} {sleeper.pid}")
        pending.rename(log.with_suffix(".pids"))
        time.sleep(120)


def solve(behaviour, problem, count):
    everything = list(range(len(problem["weights"])))
    reply = {"status": "ok", "seconds": 2.5e-4}
    if behaviour == "hang":
        print("stuck in a loop", file=sys.stderr, flush=True)
        time.sleep(120)
    elif behaviour == "die":
        sys.exit("the solver's last words")
    elif behaviour == "babble":
        sys.stdout.buffer.write(b"Solving\xff...\n")
    elif behaviour == "hungry":
        reply["work"] = len(b"x" * 50_000_000)
    elif behaviour in ("boast", "milliseconds"):
        time.sleep(0.05)
        reply["seconds"] = 1e-9 if behaviour == "boast" else 50
    elif behaviour == "pool":
        code = "import time; x = b'x' * 40_000_000; time.sleep(1)"
        for worker in [subprocess.Popen([sys.executable, "-c", code]) for _ in range(4)]:
            worker.wait()
    elif behaviour == "long-winded":
        reply["saved_again"] = [{}] * 1_000_000
    elif behaviour == "no-time":
        del reply["seconds"]
    saved = {
        "everything": everything,
        "nothing": [],
        "heuristic": [],
        "twice": [0, 0],
        "stranger": [len(everything)],
    }.get(behaviour)
    if behaviour == "flaky" and count == 3:
        saved = everything
    if behaviour == "misses-pairs" and {7, 11} <= set(problem["values"]):
        saved = []
    return {**reply, "saved": best(problem) if saved is None else saved}


def main(behaviour, log=None):
    precision = int(behaviour in ("heuristic", "poor-at-first"))
    ballast = b"x" * 60_000_000 if behaviour == "hungry" else b""
    if behaviour == "stall":
        stall_on_third_start(Path(log))
    if behaviour == "wrong-then-dead":
        behaviour = "die" if Path(log).exists() else "everything"
        Path(log).touch()
    if behaviour == "poor-at-first":
        behaviour = "honest" if Path(log).exists() else "heuristic"
        Path(log).touch()
    if behaviour == "daemon":
        subprocess.run(["sh", "-c", 'setsid sleep 120 & echo $! >> "$0"', log], check=True)
    for count, line in enumerate(sys.stdin):
        message = json.loads(line)
        if message["request"] == "load":
            problem = message
            reply = {"status": "ok", "version": f"1.{len(ballast)}"}
            reply["precision"] = precision
        else:
            reply = solve(behaviour, problem, count)
            if behaviour == "states":
                reply["seconds"] = float(log)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
