import json
import math
import subprocess
import sys
from pathlib import Path

import pytest
from made_up import cell, noisy, write_run

COMPARE_PY = Path("/usr/share/benchmark/compare.py")


@pytest.fixture
def compare(knapbench, tmp_path):
    """Compares two lists of cells, and returns the JSON with its cells by name."""

    def run(old, new, *options, status=0, **context):
        files = write_run(tmp_path / "old", old), write_run(tmp_path / "new", new, **context)
        found = json.loads(knapbench("compare", *files, "--json", *options, status=status).stdout)
        return found | {"cells": {each["name"]: each for each in found["cells"]}}

    return run


def verdicts(found):
    return [each["verdict"] for each in found["cells"].values()]


def one(level, seed, spread=0.01, **fields):
    return [cell("dp/a", noisy(level, seed, spread), **fields)]


def test_each_verdict(compare):
    old = [cell(f"dp/{i}", noisy(100, i)) for i in range(5)]
    new = [cell(f"dp/{i}", noisy(level, 9 + i)) for i, level in enumerate([100, 110, 80, 102])]
    new.append(cell("dp/4", noisy(108, 5, spread=0.4)))
    found = compare(old, new, status=1)
    assert verdicts(found) == [
        "no difference",
        "slower",
        "faster",
        "no difference",
        "too noisy to tell",
    ]
    slower = found["cells"]["dp/1"]
    assert slower["low"] < slower["change"] < slower["high"]
    assert slower["change"] == pytest.approx(0.1, abs=0.02)
    assert slower["old_seconds"] == pytest.approx(100e-6, rel=0.02)
    assert found["regressions"] == 1


def test_threshold(compare):
    assert verdicts(compare(one(100, 1), one(110, 2), "--threshold", "20%")) == ["no difference"]
    assert verdicts(compare(one(100, 1), one(103, 2), "--threshold", "1", status=1)) == ["slower"]


def test_the_round_is_the_unit(compare):
    old, new = ([cell("dp/a", [[t] * 300 for t in ts])] for ts in ([90, 100, 120], [95, 115, 125]))
    assert verdicts(compare(old, new, status=2)) == ["too noisy to tell"]


def test_significance_is_corrected_for_the_number_of_cells(compare):
    old = [cell("dp/a", [[96], [100], [104], [100]])]
    new = [cell("dp/a", [[104], [108], [112], [108]])]
    alone = compare(old, new, status=1)["cells"]["dp/a"]["p"]
    others = [cell(f"dp/{i}", noisy(100, i)) for i in range(20)]
    assert compare(old + others, new + others)["cells"]["dp/a"]["p"] == pytest.approx(21 * alone)


def test_agrees_with_scipy_on_tied_samples(compare):
    stats = pytest.importorskip("scipy.stats")
    old = [10, 11, 11, 11, 12, 12, 13, 13, 13, 30]
    new = [11, 12, 12, 13, 13, 13, 13, 14, 15]
    found = compare([cell("dp/a", [old])], [cell("dp/a", [new])], status=2)["cells"]["dp/a"]
    logs = [[math.log(time) for time in times] for times in (new, old)]
    assert found["p"] == pytest.approx(stats.ttest_ind(*logs, equal_var=False, trim=0.2).pvalue)


def test_a_slower_machine_is_not_a_regression(compare):
    busy = one(130, 2, yardstick_seconds=6.5e-5)
    found = compare(one(100, 1), busy, status=2)
    assert verdicts(found) == ["too noisy to tell"]
    assert "+30.0%" in found["cells"]["dp/a"]["note"]
    compare(one(100, 1), busy, "--force", status=1)
    compare(one(100, 1), one(160, 2, yardstick_seconds=6.5e-5), status=1)
    assert verdicts(compare(one(100, 1), one(100, 2, yardstick_seconds=3e-5))) == ["no difference"]


@pytest.mark.parametrize(
    ("signal", "figure", "status"),
    [
        ("work", 5001, 1),
        ("work", 4999, 0),
        ("bytes_requested", 8001, 1),
        ("bytes_requested", 7000, 0),
        ("value", 2**59, 1),
        ("optimum", 2**60 + 1, 1),
        ("status", "suboptimal", 1),
        ("status", "out-of-memory", 1),
    ],
)
def test_signals_are_exact_on_any_machine(compare, signal, figure, status):
    sides = one(100, 1), one(100, 2, **{signal: figure})
    compare(*sides, status=status or 2, fingerprint="f2")
    found = compare(*sides, "--exact-only", status=status, fingerprint="f2")
    [change] = found["cells"]["dp/a"]["signals"]
    assert (change["signal"], change["new"]) == (signal, figure)


def test_mended_skipped_and_more_tightly_limited_cells_are_no_regression(compare):
    compare(one(100, 1, status="over-budget", value=2**61), one(100, 2))
    compare(one(100, 1), [cell("dp/a", [], status="skipped")], status=2)
    starved = [cell("dp/a", [], status="out-of-memory", memory_limit=4000)]
    compare(one(100, 1, memory_limit=9000), starved, status=2)
    compare(one(100, 1, memory_limit=4000), starved, status=1)


@pytest.mark.parametrize(
    ("fields", "context", "words"),
    [
        ({}, {"fingerprint": "f2", "machine": {"cpu": "Other"}}, "cpu: Made-up and Other"),
        ({}, {"build": {"compiler": "GNU 12", "flags": "-O0"}}, "flags: -O3 and -O0"),
        ({"threads": 2}, {}, "threads: 1 and 2"),
        ({"fresh_memory": True}, {}, "fresh_memory: false and true"),
    ],
)
def test_other_conditions_are_named_and_not_compared(compare, fields, context, words):
    found = compare(one(100, 1), one(200, 2, **fields), status=2, **context)
    assert verdicts(found) == ["not compared"]
    assert words in [*found["differences"], found["cells"]["dp/a"]["note"]]
    compare(one(100, 1), one(200, 2, **fields), "--force", status=1, **context)


def test_insisting_compares_times_but_not_work_across_settings(compare):
    compare(one(100, 1), one(100, 2, threads=2, work=9999), "--force")


def test_another_problem_is_never_compared(compare):
    other = one(200, 2, problem_digest="d2", work=9999)
    found = compare(one(100, 1), other, "--force", status=2)
    assert found["cells"]["dp/a"]["note"] == "a different problem"
    compare(one(100, 1), other, "--require-all", status=1)


def test_exact_only_judges_no_times(compare):
    compare(one(100, 1), one(200, 2), "--exact-only")
    compare(one(100, 1), one(100, 2, work=5100), "--exact-only", status=1)


def test_added_missing_and_failed_cells_stay_out_of_the_mean(compare):
    failed = cell("dp/failed", [[1], [1]], status="timeout")
    old = [cell("dp/a", [[100]]), cell("dp/b", [[100]]), failed, cell("dp/gone", [[1]])]
    new = [cell("dp/a", [[50]]), cell("dp/b", [[32]]), failed, cell("dp/new", [[1]])]
    found = compare(old, new, status=2)
    assert (found["added"], found["missing"]) == (["dp/new"], ["dp/gone"])
    assert found["mean_change"] == pytest.approx(-0.6)
    assert verdicts(found) == ["too noisy to tell", "too noisy to tell", "not compared"]
    compare(old, new, "--require-all", status=1)
    compare(old[:1], new[1:], status=2)


def conclusion(knapbench, tmp_path, old, new, *options, status=0, **context):
    files = write_run(tmp_path / "old", old), write_run(tmp_path / "new", new, **context)
    return knapbench("compare", *files, *options, status=status).stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("new", "context", "words"),
    [
        ([cell("dp/a", [], status="skipped")], {}, "1 not judged (dp/a)"),
        (
            [cell("renamed/a", noisy(100, 2))],
            {},
            "1 not judged (dp/a); 1 new, with nothing to compare (renamed/a)",
        ),
        (one(100, 2, problem_digest="d2"), {}, "1 not judged (dp/a)"),
        (one(100, 5, spread=0.4), {}, "1 too noisy to tell (dp/a)"),
        (one(900, 2), {"machine": {"cpu": "Other", "cores": 2}}, "1 judged only in part (dp/a)"),
    ],
)
def test_only_what_was_judged_passes(knapbench, tmp_path, new, context, words):
    sides = knapbench, tmp_path, one(100, 1), new
    assert conclusion(*sides, status=2, **context) == f"No verdict; {words}."
    assert "Not every cell" in conclusion(*sides, "--require-all", status=1, **context)


def test_repaired_cells_read_fixed_whatever_they_cost(knapbench, tmp_path, compare):
    old, new = one(100, 1, status="over-budget"), one(150, 2, work=9000)
    assert conclusion(knapbench, tmp_path, old, new) == "No regression in 1 cell; 1 fixed."
    found = compare(old, new, "--require-all")
    assert (found["fixed"], verdicts(found)) == (1, ["slower"])
    assert compare(new, old, status=1)["fixed"] == 0


@pytest.mark.parametrize(
    ("solver", "fields", "fall", "status"),
    [
        ("dp", {}, 2**30, 0),
        ("torch:dp", {}, 2**30, 0),
        ("core", {}, 1, 1),
        ("greedy", {}, 1, 1),
        ("mine", {}, 1, 1),
        ("mine", {"precision": 0.01}, 2**53, 0),
        ("mine", {"precision": 0.01}, 2**54, 1),
    ],
)
def test_a_value_may_move_within_the_stated_precision(compare, solver, fields, fall, status):
    old, new = ([cell(f"{solver}/a", [[1]], value=2**60 - by, **fields)] for by in (0, fall))
    compare(old, new, "--exact-only", status=status)


def test_a_tighter_limit_excuses_only_what_it_would_have_stopped(compare):
    late = [cell("dp/a", [], status="timeout", time_limit=1)]
    compare(one(2.8, 1, time_limit=600), late, status=1)
    compare(one(2e6, 1, time_limit=600), late, status=2)


@pytest.mark.parametrize(
    ("signal", "old", "new", "status"),
    [
        ("peak_rss", 147_000, 105_000_000, 1),
        ("peak_rss", 0, 2_200_000, 0),
        ("peak_rss", 10**9, 11 * 10**8, 0),
        ("cold_seconds", 2e-4, 0.005, 1),
        ("cold_seconds", 2e-5, 4e-4, 0),
        ("cold_seconds", 0.1, 0.14, 0),
        ("instructions", 10**6, 1_020_000, 1),
        ("instructions", 10**6, 1_000_100, 0),
        ("step_peak", 10**6, 1_000_100, 1),
    ],
)
def test_signals_with_floors(compare, signal, old, new, status):
    sides = (one(100, 1, finished_rounds=10, **{signal: figure}) for figure in (old, new))
    changes = compare(*sides, status=status)["cells"]["dp/a"]["signals"]
    assert [(each["signal"], each["new"]) for each in changes] == [(signal, new)] * status


def test_instructions_need_only_the_same_processor_model(compare):
    old, new = one(100, 1, instructions=1000), one(100, 2, instructions=1020)
    compare(old, new, status=1, machine={"cpu": "Made-up", "cores": 64})
    found = compare(old, new, "--exact-only", machine={"cpu": "Other", "cores": 2})
    assert found["cells"]["dp/a"]["judged"] == "partly"


@pytest.mark.parametrize("fingerprint", ["f1", "f2"])
def test_a_kernel_update_leaves_times_comparable(compare, fingerprint):
    machine = {"cpu": "Made-up", "cores": 2, "kernel": "9.9"}
    compare(one(100, 1), one(120, 2), status=1, machine=machine, fingerprint=fingerprint)


def test_other_programs_files(knapbench, tmp_path):
    def write(name, times, host="one"):
        entries = [{"name": "BM_sort/8", "real_time": time, "time_unit": "ns"} for time in times]
        (tmp_path / name).write_text(
            json.dumps({"context": {"host_name": host}, "benchmarks": entries})
        )
        return tmp_path / name

    old = write("old", [100, 101, 99, 100.5])
    assert "slower" in knapbench("compare", old, write("b", [120, 121, 119]), status=1).stdout
    assert "a single sample" in knapbench("compare", old, write("c", [120]), status=2).stdout
    assert "a time of zero" in knapbench("compare", old, write("d", [0, 0]), status=2).stdout
    assert "faster" in knapbench("compare", old, write("e", [9], "two")).stdout


def test_names_stay_text(knapbench, tmp_path):
    run = write_run(tmp_path / "run", [cell("dp/a|<b>\x1b[2J", noisy(100, 1))])
    assert "\x1b" not in knapbench("compare", run, run).stdout
    markdown = knapbench("compare", run, run, "--markdown").stdout
    assert "| no difference" in markdown
    assert "a|<b>" not in markdown


def test_bad_files_get_a_clear_error(knapbench, tmp_path):
    good = write_run(tmp_path / "good", one(100, 1))
    write_run(tmp_path / "newer", one(100, 1), knapbench_format=99)
    (tmp_path / "cut").write_text(good.read_text()[:300])
    (tmp_path / "foreign").write_text('{"memory": [1]}')
    for name, words in [("newer", "format 99"), ("cut", "cut short"), ("foreign", "not a results")]:
        error = knapbench("compare", good, tmp_path / name, status=2).stderr
        assert words in error
        assert name in error


@pytest.mark.skipif(not COMPARE_PY.exists(), reason="needs libbenchmark-tools")
def test_google_benchmarks_compare_reads_our_results(knapbench, tmp_path):
    pytest.importorskip("scipy")
    if "pandas" in (COMPARE_PY.parent / "gbench" / "report.py").read_text():
        pytest.importorskip("pandas")  # Google Benchmark 1.6.1 imports it, and 1.7 does not
    instance = tmp_path / "tiny.json"
    instance.write_text('{"memory": [0.2, 0.1], "runtime": [30, 12], "max_memory": 0.25}')
    files = [tmp_path / side / "results.json" for side in ("old", "new")]
    for file in files:
        knapbench("run", instance, "--solver", "dp", "--repetitions", 10, "--out", file.parent)
    dump = tmp_path / "dump.json"
    subprocess.run([sys.executable, COMPARE_PY, "-d", dump, "benchmarks", *files], check=True)
    theirs = {each["name"]: each for each in json.loads(dump.read_text())}
    [ours] = json.loads(knapbench("compare", *files, "--json", "--exact-only").stdout)["cells"]
    assert theirs["dp/tiny"]["utest"]["have_optimal_repetitions"]
    [medians] = theirs["dp/tiny_median"]["measurements"]
    assert medians["real_time"] == pytest.approx(ours["old_seconds"] * 1e9)
    assert medians["real_time_other"] == pytest.approx(ours["new_seconds"] * 1e9)


def test_a_wrong_answer_that_becomes_no_answer_is_a_regression(compare):
    hung = [cell("dp/a", [], status="timeout", has_answer=False)]
    assert compare(one(3, 1, status="over-budget"), hung, status=1)["regressions"] == 1
