"""The suite that fits itself to the machine, and what it rests on."""

import os
import pty
import subprocess

import pytest
from conftest import PROGRAM
from support import SMALL, cells, repetitions, scripted, stored, wait_until, write_suite

NO_PYTORCH = {"KNAPBENCH_PYTHON": "/nowhere/python"}


def test_a_large_machine_with_time_enough_plans_everything_at_full_size(knapbench):
    options = ["--dry-run", "--time", "1000d", "--machine-memory", "62GB"]
    plan = knapbench("run", "auto", *options, env=NO_PYTORCH).stderr
    assert "is measured at 1/" not in plan and "will not fit" not in plan
    assert "needing up to 58.4 GB" in plan


def test_a_small_machine_says_what_more_memory_would_add_and_resumes(knapbench, tmp_path):
    arguments = ["run", "auto", "--time", "1000d", "--machine-memory", "2GB", "--out", tmp_path]
    arguments += ["--group", "full-size", "--repetitions", 1]
    plan = knapbench(*arguments, env=NO_PYTORCH).stderr
    assert "The speedup at n = 10 is measured at 1/8" in plan and "more memory: 7.86 GB" in plan
    first = stored(tmp_path)
    assert {cell["group"] for cell in first["cells"]} == {"full-size"}
    assert "2 of them done already" in knapbench(*arguments, env=NO_PYTORCH).stderr
    assert stored(tmp_path) == first


def test_17_gb_are_enough_for_n_100_and_for_the_largest_problem(knapbench):
    options = ["--dry-run", "--time", "1000d", "--machine-memory", "17GB"]
    plan = knapbench("run", "auto", *options, env=NO_PYTORCH).stderr
    assert "hirschberg/memory:paper-n100-W752000000-huge takes" in plan
    assert "hirschberg-simd/full-size:paper-n2000-W2920000000 takes" in plan
    assert "needing up to 11.7 GB" in plan


def test_a_shipped_suite_plans_nothing_for_a_missing_pytorch(knapbench, tmp_path):
    arguments = ["run", "dense", "--group", "long", "--once", "--out"]
    done = knapbench(*arguments, tmp_path / "plain", env=NO_PYTORCH)
    assert done.stderr.count("TORCH=1") == 1
    assert [cell["solver"] for cell in cells(tmp_path / "plain").values()] == ["hirschberg-simd"]
    knapbench("report", tmp_path / "plain")
    assert "TORCH=1" in (tmp_path / "plain" / "report.html").read_text()
    done = knapbench(*arguments, tmp_path / "strict", "--strict", env=NO_PYTORCH, status=1)
    assert "1 skipped" in done.stdout


def test_a_group_need_be_in_only_one_of_the_suites(knapbench):
    plan = knapbench("run", "models", "graphs", "--group", "small-graphs", "--dry-run").stderr
    assert "small-graphs:" in plan and "models:" not in plan


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["models", "--group", "modles"], "did you mean 'models'?"),
        ([SMALL, "--group", "files"], "is not a suite"),
        (["models", "--time", "1h"], "--time is for the suite auto"),
        (["auto", "--time", "8"], "with its unit"),
        (["auto", "--machine-memory", "900TB"], "add --dry-run"),
    ],
)
def test_a_misplaced_option_is_refused(knapbench, tmp_path, arguments, words):
    assert words in knapbench("run", *arguments, "--out", tmp_path, status=2).stderr


def test_reduced_rows_are_alike_in_their_page_faults(knapbench, tmp_path):
    """jemalloc keeps the smaller table between solves, and would hand back only the larger."""
    group = {"name": "g", "family": "paper", "items": [30], "capacities": [2e4, 1e5]}
    group |= {"solvers": ["dp"], "pages": ["small"], "repetitions": 3, "rounds": 1}
    knapbench("run", write_suite(tmp_path, {**group, "fresh_memory": True}), "--out", tmp_path)
    for cell in cells(tmp_path).values():
        assert cell["page_faults"] * os.sysconf("SC_PAGESIZE") > 0.8 * cell["bytes_allocated"]


def test_one_solve_a_round_with_a_probe(knapbench, tmp_path):
    group = {"name": "g", "family": "paper", "items": [4], "capacities": [99], "solvers": ["dp"]}
    group |= {"once": True, "rounds": 2, "probe_memory": True, "pages": ["huge"]}
    knapbench("run", write_suite(tmp_path, group), "--out", tmp_path)
    (cell,) = cells(tmp_path).values()
    assert cell["touch_seconds_per_gb"] > 0 and cell["peak_rss"] < 50e6
    assert [each["round"] for each in repetitions(tmp_path, cell["name"])] == [0, 1]


def test_touched_memory_leaves_no_page_fresh(knapbench, tmp_path):
    group = {"name": "g", "family": "paper", "items": [6], "capacities": [2e6], "once": True}
    group |= {"solvers": ["dp", "hirschberg"], "pages": ["small", "touched"]}
    knapbench("run", write_suite(tmp_path, group), "--out", tmp_path)
    measured = list(cells(tmp_path).values())
    for fresh, touched in zip(measured[:2], measured[2:], strict=True):
        assert touched["value"] == fresh["value"] and "peak_rss" not in touched
        assert max(touched["fresh_bytes"], 4096 * touched["page_faults"]) < fresh["peak_rss"] / 4


@pytest.mark.parametrize(
    ("stated", "stop_outside", "rounds"),
    [(0.5, [0.7, 0.8], 4), (0.75, [0.7, 0.8], 7), (1, [0.7, 0.8], 7), (0.5, [0.4, 0.6], 7)],
)
def test_a_pair_stops_once_it_is_clear_of_the_range(
    knapbench, tmp_path, stated, stop_outside, rounds
):
    """The solvers state their own times, so no clock takes part."""
    group = {"name": "g", "files": [str(SMALL)], "once": True, "rounds": 7}
    group |= {"solvers": ["old", "new"], "stop_outside": stop_outside}
    solvers = [*scripted("states", 1e-4, name="old"), *scripted("states", stated / 1e4, name="new")]
    arguments = ["run", write_suite(tmp_path, group), *solvers, "--out", tmp_path]
    knapbench(*arguments)
    assert [cell["finished_rounds"] for cell in cells(tmp_path).values()] == [rounds] * 2
    assert "2 of them done already" in knapbench(*arguments).stderr


def test_a_pair_ends_when_one_of_it_has_failed(knapbench, tmp_path):
    group = {"name": "g", "files": [str(SMALL)], "once": True, "rounds": 30}
    group |= {"solvers": ["outside", "core"], "stop_outside": [0.7, 0.8]}
    knapbench("run", write_suite(tmp_path, group), *scripted("die"), "--out", tmp_path)
    assert [cell["finished_rounds"] for cell in cells(tmp_path).values()] == [1, 4]


def test_progress_moves_during_a_long_round(tmp_path):
    screen, terminal = pty.openpty()
    arguments = ["run", SMALL, "--solver", "outside", *scripted("hang"), "--out", tmp_path]
    shown = bytearray()
    env = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen([PROGRAM, *arguments], stderr=terminal, env=env) as process:
        wait_until(lambda: shown.extend(os.read(screen, 4096)) or b"0:00:01 spent" in shown)
        process.terminate()
    assert b"round 2" not in shown
