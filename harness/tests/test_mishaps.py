"""A run that is suspended, or whose journal is damaged, loses only the round that was hit."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM
from support import SMALL, cells, repetitions, scripted, wait_until


@pytest.mark.parametrize("who", ["job", "harness", "worker", "solver"])
def test_a_suspended_round_is_measured_again(stalled, tmp_path, who):
    process, _, (worker, solver, _) = stalled
    everyone = {"harness": process.pid, "worker": worker, "solver": solver}
    pids = list(everyone.values()) if who == "job" else [everyone[who]]
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
        wait_until(lambda pid=pid: ") T" in Path(f"/proc/{pid}/stat").read_text())
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)
    assert "suspended" in process.communicate(timeout=60)[1]
    assert cells(tmp_path / "out")["outside/greedy-trap"]["status"] == "ok"
    rounds = [each["round"] for each in repetitions(tmp_path / "out", "outside/greedy-trap")]
    assert rounds == [0, 0, 1, 1, 2, 2, 3, 3]


def change_a_digit(line):
    return line.replace('"samples":[[', '"samples":[[1').replace("[[10.", "[[1.")


@pytest.mark.parametrize(
    "damage, word",
    [
        (lambda line: "", "missing"),
        (lambda line: line[:50], "damaged"),
        (lambda line: "\0" * len(line), "damaged"),
        (change_a_digit, "damaged"),
    ],
)
def test_a_bad_journal_line_costs_its_own_round(knapbench, stalled, tmp_path, damage, word):
    process, arguments, _ = stalled
    process.kill()
    process.wait()
    journal = tmp_path / "out" / "journal.jsonl"
    lines = journal.read_text().splitlines(keepends=True)
    assert '"outside/' in lines[1]
    journal.write_text("".join([lines[0], damage(lines[1]), *lines[2:]]))
    assert f"line 2 is {word}" in knapbench(*arguments).stderr
    assert (tmp_path / "log").read_text().count("\n") == 6, "the stalled and the lost run again"
    for name in ["core/greedy-trap", "outside/greedy-trap"]:
        rounds = [each["round"] for each in repetitions(tmp_path / "out", name)]
        assert rounds == [0, 0, 1, 1, 2, 2, 3, 3]
    assert cells(tmp_path / "out")["outside/greedy-trap"]["lost_rounds"] == 1


def test_the_report_is_set_aside_with_its_run(knapbench, tmp_path):
    arguments = ["run", SMALL, "--solver", "core", "--repetitions", 1, "--out", tmp_path / "out"]
    knapbench(*arguments)
    knapbench("report", tmp_path / "out")
    knapbench(*arguments, "--budget", 0.1, "--set-aside")
    for name in ["report.html", "tables", "figures"]:
        assert (tmp_path / "out.1" / name).exists() and not (tmp_path / "out" / name).exists()


@pytest.mark.parametrize("options", [["--repetitions", "1e6"], ["--out", "/proc/results"]])
def test_a_dry_run_refuses_what_a_run_does(knapbench, tmp_path, options):
    arguments = ["run", SMALL, "--out", tmp_path / "out", *options]
    dry = knapbench(*arguments, "--dry-run", status=2)
    assert dry.stderr == knapbench(*arguments, status=2).stderr


def test_a_dry_run_changes_nothing(knapbench, tmp_path):
    knapbench("run", SMALL, "--out", tmp_path / "out", "--dry-run")
    assert not any(tmp_path.iterdir())


def test_standard_input_may_be_closed():
    arguments = [PROGRAM, "solve", SMALL, *scripted("honest")]
    done = subprocess.run(
        arguments, capture_output=True, check=True, preexec_fn=lambda: os.close(0)
    )
    assert b"5000 saved" in done.stdout


def test_default_solvers_that_would_take_long_are_left_out(knapbench, tmp_path):
    table = tmp_path / "layers.csv"
    table.write_text(
        "memory (MiB),runtime\n" + "".join(f"{1 + i % 9},{9 + i}\n" for i in range(40))
    )
    arguments = ["run", table, "--budget", "20MiB"]
    assert "dp is left out" in knapbench(*arguments, "--out", tmp_path).stderr
    assert list(cells(tmp_path)) == ["hirschberg-simd/layers", "core/layers"]
    assert "Plan: 1 cells" in knapbench(*arguments, "--solver", "dp", "--dry-run").stderr


def test_a_journal_without_numbers_or_checksums_opens_whole(knapbench, tmp_path):
    fixture = Path(__file__).with_name("data") / "journal-1"
    knapbench("merge", fixture, "--out", tmp_path)
    lines = [json.loads(line) for line in (fixture / "journal.jsonl").read_text().splitlines()]
    for name, cell in cells(tmp_path).items():
        own = [line for line in lines if line["name"] == name]
        seconds = [each[0] * 1e9 for line in own for each in line.pop("samples")]
        assert [each["real_time"] for each in repetitions(tmp_path, name)] == pytest.approx(seconds)
        assert cell == own[-1] | {"kind": "knapsack"}


def test_a_journal_is_never_read_into_another_run(knapbench, stalled, tmp_path):
    """As after a kill during --set-aside, between the new results and the old journal's removal."""
    process, _, _ = stalled
    process.kill()
    process.wait()
    other = tmp_path / "other" / SMALL.name
    other.parent.mkdir()
    other.write_text('{"name": "greedy-trap", "memory": [0.1], "runtime": [19], "max_memory": 1}')
    out = tmp_path / "new"
    arguments = ["run", other, "--solver", "core", "--repetitions", 8, "--rounds", 4, "--out", out]
    knapbench(*arguments)
    begun = json.loads((out / "results.json").read_text())
    begun["benchmarks"].clear()
    begun["cells"][0] |= {"status": "skipped", "finished_rounds": 0}
    (out / "results.json").write_text(json.dumps(begun))
    (tmp_path / "out" / "journal.jsonl").rename(out / "journal.jsonl")
    said = knapbench(*arguments).stderr
    assert "of another run" in said
    assert [cell["optimum"] for cell in cells(out).values()] == [19]
    assert len(repetitions(out, "core/greedy-trap")) == 8


def test_an_unfinished_run_is_neither_exported_nor_filed(knapbench, stalled, tmp_path):
    filing = ["history", "add", "--label", "x", "--store", tmp_path / "store"]
    for command in (["export"], filing):
        done = knapbench(*command, tmp_path / "out", status=2)
        assert "unfinished: 2 of its 2 cells" in done.stderr and done.stdout == ""
    assert not (tmp_path / "store").exists()
