"""`ab` on a repository whose "builds" are scripts that pass requests to the real program."""

import json
import shlex
import subprocess
import sys

import pytest
from conftest import PROGRAM
from support import write_suite

PROJECT = json.dumps({"build": "sh build.sh", "worker": "build/knapbench"})
BUILD = "mkdir build && cp program build/knapbench"
GOOD = f'#!/bin/sh\n{shlex.quote(PROGRAM)} "$@"'
MORE_WORK = GOOD + """ | sed -u 's/"work":/"work":1/'"""
SCRIPTED = """
import json, sys
for request in sys.stdin:
    reply = json.loads(request)["cell"]
    n = reply["finished_rounds"]
    reply["samples"] = [[{seconds}, 0, n]]
    if reply["solver"] == "dp":
        with open({log!r}, "a") as log:
            print({side!r}, file=log)
    print(json.dumps(reply), flush=True)
"""
# No time can reach this threshold, so these tests do not depend on the machine's noise.
UNTIMED = ["--threshold", "1e9"]


def git(folder, *arguments, **options):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True, **options)


@pytest.fixture
def suite(tmp_path):
    group = {"name": "tiny", "solvers": ["dp"], "family": "paper", "items": [5]}
    group |= {"capacities": [100], "repetitions": 4, "rounds": 2}
    (tmp_path / "suite.json").write_text(json.dumps({"groups": [group]}))
    return tmp_path / "suite.json"


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "with space"
    (folder / "below").mkdir(parents=True)
    git(folder, "init", "-q")
    for tag, build, program in [
        ("good", BUILD, GOOD),
        ("broken", "echo planted; false", GOOD),
        ("mended", BUILD, GOOD),
        ("bad", BUILD, MORE_WORK),
        ("later", BUILD, MORE_WORK + "\n"),
    ]:
        (folder / "build.sh").write_text(build)
        if tag == "later":  # so that the earlier commits are older than the file
            (folder / "knapbench.json").write_text(PROJECT)
        (folder / "program").write_text(program)
        (folder / "program").chmod(0o755)
        git(folder, "add", ".")
        git(folder, "commit", "-qm", tag)
        git(folder, "tag", tag)
    return folder


def test_builds_commits_and_leaves_nothing_behind(knapbench, repository, suite, tmp_path):
    def snapshot():
        return {path: path.read_bytes() for path in repository.rglob("*") if path.is_file()}

    (repository / "program").write_text("uncommitted")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    before = snapshot()
    where = {"cwd": repository / "below", "env": {"TMPDIR": str(scratch)}}
    done = knapbench("ab", "good", "bad", "--suite", suite, "--json", *UNTIMED, status=1, **where)
    [change] = json.loads(done.stdout)["cells"][0]["signals"]
    assert (change["signal"], str(change["new"])) == ("work", f"1{change['old']}")
    assert "planted" in knapbench("ab", "good", "broken", status=125, **where).stderr
    assert "'nowhere'" in knapbench("ab", "good", "nowhere", status=2, **where).stderr
    assert snapshot() == before
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("sides", [[], ["good", "HEAD"]])
def test_git_bisect_run_finds_the_commit(repository, suite, sides):
    git(repository, "bisect", "start", "later", "good")
    git(repository, "checkout", "-q", "broken")
    git(repository, "bisect", "run", PROGRAM, "ab", *sides, "--suite", suite, *UNTIMED)
    assert git(repository, "rev-parse", "refs/bisect/bad") == git(repository, "rev-parse", "bad")
    assert "skip" in git(repository, "bisect", "log")


def test_a_checkout_older_than_the_project_file_still_works(knapbench, repository, suite):
    git(repository, "checkout", "-q", "good")
    knapbench("ab", "good", "bad", "--suite", suite, *UNTIMED, status=1, cwd=repository)
    knapbench("ab", "good", PROGRAM, "--suite", suite, *UNTIMED, cwd=repository)


def test_built_programs_get_at_least_six_rounds(knapbench, suite, tmp_path):
    knapbench("ab", PROGRAM, PROGRAM, "--suite", suite, "--out", tmp_path / "kept", *UNTIMED)
    for name in ("old.json", "new.json"):
        assert (
            json.loads((tmp_path / "kept" / name).read_text())["cells"][0]["finished_rounds"] == 6
        )


def test_workers_stay_for_a_round_and_their_samples_form_pairs(knapbench, suite, tmp_path):
    spy = tmp_path / "spy"
    spy.write_text(
        f'#!/bin/sh\ntee -a {shlex.quote(str(tmp_path))}/asked | {shlex.quote(PROGRAM)} "$@"'
    )
    spy.chmod(0o755)
    done = knapbench("ab", PROGRAM, spy, "--suite", suite, "--out", tmp_path, *UNTIMED)
    assert f"{spy} cannot run from a copy" in done.stderr
    old, new = (json.loads((tmp_path / name).read_text()) for name in ("old.json", "new.json"))
    assert [each.get("round") for each in old["benchmarks"]] == [
        each.get("round") for each in new["benchmarks"]
    ]
    assert new["cells"][0]["cold_seconds"] > 0
    asked = [json.loads(line) for line in (tmp_path / "asked").read_text().splitlines()]
    bursts = [each for each in asked if each.get("stay")]
    assert sum("load" in each for each in bursts) == 6
    assert len(bursts) >= 12
    assert sum(each["repetitions"] for each in bursts) == new["benchmarks"][0]["repetitions"]


def test_turns_are_random_and_rounds_are_added_until_settled(knapbench, suite, tmp_path):
    """The new side is 10% slower, but its first six rounds are too wild to show it."""
    log = tmp_path / "log"
    for side, seconds in [("old", "1"), ("new", "1.1 * (2 ** (-1) ** n if n < 6 else 1)")]:
        script = SCRIPTED.format(log=str(log), side=side, seconds=seconds)
        (tmp_path / side).write_text(f"#!{sys.executable} -S{script}")
        (tmp_path / side).chmod(0o755)
    done = knapbench("ab", tmp_path / "old", tmp_path / "new", "--suite", suite, status=1)
    assert "slower" in done.stdout
    turns = log.read_text().split()
    assert len(turns) == 2 * (6 + 3 + 4 + 6)
    assert set(zip(turns[::2], turns[1::2], strict=True)) == {("old", "new"), ("new", "old")}


def scripted_pair(knapbench, tmp_path, seconds, *options, status):
    """Eight cells that take 1 s on the old side. `seconds` may use the round `n` and the cell `k`."""
    group = {"name": "g", "solvers": ["dp"], "family": "paper", "capacities": [100]}
    suite = write_suite(tmp_path, group | {"items": list(range(4, 12))})
    for side, time in [("old", "1"), ("new", f"(lambda k: {seconds})(reply['items'])")]:
        script = SCRIPTED.format(log=str(tmp_path / "log"), side=side, seconds=time)
        (tmp_path / side).write_text(f"#!{sys.executable} -S{script}")
        (tmp_path / side).chmod(0o755)
    sides = [tmp_path / "old", tmp_path / "new"]
    return knapbench("ab", *sides, "--suite", suite, "--seconds", "1e-9", *options, status=status)


NOISE = "1.3 ** (-1) ** (n + k) * 1.001 ** n"


def test_a_slowdown_that_no_cell_shows_is_found_across_them(knapbench, tmp_path):
    found = json.loads(
        scripted_pair(knapbench, tmp_path, f"1.1 * {NOISE}", "--json", status=1).stdout
    )
    assert {each["verdict"] for each in found["cells"]} == {"too noisy to tell"}
    [solver] = found["solvers"]
    assert solver["regression"] and solver["change"] == pytest.approx(0.1, abs=0.01)


def test_a_gate_that_saw_no_time_does_not_pass(knapbench, tmp_path):
    done = scripted_pair(knapbench, tmp_path, NOISE, status=125)
    assert "No verdict" in done.stdout and "--exact-only" in done.stderr
    scripted_pair(knapbench, tmp_path, NOISE, "--exact-only", status=0)


def test_luck_that_all_cells_share_is_no_slowdown(knapbench, tmp_path):
    scripted_pair(knapbench, tmp_path, "1.1 * 1.3 ** (-1) ** n * 1.001 ** k", status=125)


def test_a_row_agrees_with_its_change(knapbench, tmp_path):
    """The median of these rounds is below 1, and their trimmed mean is above it."""
    done = scripted_pair(knapbench, tmp_path, "0.99 if n < 4 else 2", "--json", status=(0, 125))
    for cell in json.loads(done.stdout)["cells"]:
        assert cell["change"] > 0
        assert cell["new_seconds"] / cell["old_seconds"] == pytest.approx(1 + cell["change"])
