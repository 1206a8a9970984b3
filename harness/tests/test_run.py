import json
import os
import resource
import signal

import pytest
from support import (
    ROOT,
    SMALL,
    cells,
    is_running,
    repetitions,
    rows,
    stored,
    wait_until,
    write_suite,
)

BRIEF = ["--solver", "core", "--repetitions", 4, "--rounds", 2]


def test_every_repetition_is_kept(knapbench, tmp_path):
    out = tmp_path / "a folder with spaces"
    done = knapbench("run", SMALL, "--solver", "core,greedy", "--out", out)
    assert done.stderr.startswith("Plan: 2 cells") and "\033" not in done.stderr
    samples = repetitions(out, "core/greedy-trap")
    assert [sample["repetition_index"] for sample in samples] == list(range(1000))
    assert {sample["round"] for sample in samples} == set(range(10))
    assert all(s["run_type"] == "iteration" and s["real_time"] > 0 for s in samples)
    greedy = cells(out)["greedy/greedy-trap"]
    assert greedy["status"] == "ok" and greedy["value"] < greedy["optimum"] == 5000
    assert stored(out)["context"]["knapbench_format"] == 1


@pytest.mark.unsanitized
def test_memory_per_unit_of_capacity(knapbench, tmp_path):
    group = {"name": "m", "family": "paper", "items": [20], "capacities": [2e6], "once": True}
    suite = write_suite(tmp_path, {**group, "solvers": ["dp", "hirschberg", "hirschberg-simd"]})
    knapbench("run", suite, "--pages", "small", "--out", tmp_path)
    expected = {"dp": (88, 94), "hirschberg": (19, 21), "hirschberg-simd": (1, 9)}
    for cell in cells(tmp_path).values():
        least, most = expected[cell["solver"]]
        assert least < cell["peak_rss"] / 2e6 < most
        assert least < cell["bytes_requested"] / 2e6 < most
        assert 0.99 < cell["jemalloc_allocated"] / cell["bytes_requested"] < 1.3


@pytest.mark.unsanitized
def test_another_allocator_is_refused(knapbench, tmp_path):
    env = {"LD_PRELOAD": "libc.so.6"}
    done = knapbench("run", SMALL, "--out", tmp_path, env=env, status=2)
    assert "jemalloc is not the allocator" in done.stderr


@pytest.mark.parametrize("limit, machine_limited", [("64GiB", False), ("100TB", True)])
def test_a_small_machine_is_told_apart_from_the_limit(knapbench, tmp_path, limit, machine_limited):
    group = {"name": "m", "paper_rows": [2000], "solvers": ["dp", "core"], "once": True}
    suite = write_suite(tmp_path, {**group, "memory_limit": limit})
    done = knapbench("run", suite, "--out", tmp_path)
    assert ("will not fit this machine" in done.stderr) == machine_limited
    table, sparse = cells(tmp_path).values()
    assert (table["status"], sparse["status"]) == ("out-of-memory", "ok")
    assert table["bytes_refused"] >= 4 * 2001 * 2_920_000_000
    assert table.get("machine_limited", False) == machine_limited


def test_rows_are_interpolated_and_divided(knapbench, tmp_path):
    group = {"name": "m", "paper_rows": [500], "divisor": 64, "solvers": ["core"], "once": True}
    knapbench("run", write_suite(tmp_path, group), "--out", tmp_path)
    (cell,) = cells(tmp_path).values()
    assert cell["capacity"] == pytest.approx(7.52e8 * (2.92e9 / 7.52e8) ** 0.537244 / 64, rel=1e-5)
    assert cell["memory_limit"] == 2**30


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes(knapbench, stalled, tmp_path, number):
    process, arguments, family = stalled
    process.send_signal(number)
    assert process.wait() == -number
    wait_until(lambda: not any(map(is_running, family)))
    if number == signal.SIGKILL:
        with open(tmp_path / "out" / "journal.jsonl", "a") as journal:
            journal.write('{"name": "cut sho')
    knapbench(*arguments)
    assert (tmp_path / "log").read_text().count("\n") == 5, "only the stalled round runs again"
    for name in ["core/greedy-trap", "outside/greedy-trap"]:
        rounds = [sample["round"] for sample in repetitions(tmp_path / "out", name)]
        assert rounds == [0, 0, 1, 1, 2, 2, 3, 3]


def test_a_killed_worker_is_an_outcome_until_it_is_resumed(knapbench, stalled, tmp_path):
    process, arguments, family = stalled
    os.kill(family[0], signal.SIGKILL)
    assert process.wait() == 0
    wait_until(lambda: not any(map(is_running, family)))
    found = cells(tmp_path / "out")
    assert "signal 9" in found["outside/greedy-trap"]["message"]
    assert found["core/greedy-trap"]["finished_rounds"] == 4
    before = repetitions(tmp_path / "out", "outside/greedy-trap")
    knapbench(*arguments)
    after = repetitions(tmp_path / "out", "outside/greedy-trap")
    assert cells(tmp_path / "out")["outside/greedy-trap"]["status"] == "ok"
    assert [s["round"] for s in after] == [0, 0, 1, 1, 2, 2, 3, 3]
    assert [s["cpu_time"] for s in after[:4]] == pytest.approx([s["cpu_time"] for s in before])


def test_versions_of_an_outside_solver_are_not_mixed(knapbench, stalled, tmp_path):
    process, arguments, _ = stalled
    process.send_signal(signal.SIGINT)
    process.wait()
    results = tmp_path / "out" / "results.json"
    results.write_text(
        results.read_text().replace('"solver_version":"1.0"', '"solver_version":"0.9"')
    )
    assert "from version 0.9" in knapbench(*arguments, status=2).stderr


def test_an_option_replaces_a_suites_list(knapbench, tmp_path):
    group = {
        "name": "g",
        "models": ["vit-b16"],
        "budgets": ["0.1", "0.2"],
        "pages": ["small", "huge"],
    }
    suite = write_suite(tmp_path, {**group, "solvers": ["core"], "once": True})
    knapbench("run", suite, "--budget", 0.3, "--pages", "small", "--out", tmp_path)
    assert list(cells(tmp_path)) == ["core/g:vit-b16"]


def test_a_run_too_large_to_read_back_is_refused(knapbench, tmp_path):
    done = knapbench("run", SMALL, "--repetitions", "1e6", "--out", tmp_path, status=2)
    assert "past the limit of 512 MiB" in done.stderr


def test_format_1_still_opens_whole(knapbench, tmp_path):
    fixture = ROOT / "harness" / "tests" / "data" / "results-1.json"
    knapbench("merge", fixture, "--out", tmp_path)
    old = json.loads(fixture.read_text())["cells"]
    assert stored(tmp_path)["cells"] == [cell | {"kind": "knapsack"} for cell in old]
    assert len(repetitions(tmp_path, "core/greedy-trap")) == 4
    knapbench("report", tmp_path)


def test_two_runs_cannot_share_a_folder(knapbench, stalled):
    assert "another knapbench is writing" in knapbench(*stalled[1], status=2).stderr


@pytest.mark.parametrize(
    "edit, words",
    [
        (lambda context: context.update(plan="other"), "with other settings"),
        (lambda context: context["build"].update(digest="other"), "by another build"),
        (lambda context: context["paper"].update(claims=[]), "with other claims"),
        (lambda context: context.update(fingerprint="other"), "on another machine"),
        (lambda context: context.update(knapbench_format=2), "results format 2"),
        (lambda context: context.pop("knapbench_format"), "knapbench did not write it"),
    ],
)
def test_different_runs_are_not_mixed(knapbench, tmp_path, edit, words):
    knapbench("run", SMALL, *BRIEF, "--out", tmp_path)
    document = stored(tmp_path)
    edit(document["context"])
    (tmp_path / "results.json").write_text(json.dumps(document))
    assert words in knapbench("run", SMALL, *BRIEF, "--out", tmp_path, status=2).stderr
    assert stored(tmp_path) == document


def test_a_finished_run_is_kept_or_set_aside(knapbench, tmp_path):
    out = tmp_path / "out"
    knapbench("run", SMALL, *BRIEF, "--out", out)
    first = stored(out)
    knapbench("run", SMALL, *BRIEF, "--out", out)
    knapbench("run", SMALL, *BRIEF, "--budget", 0.1, "--out", out, status=2)
    assert stored(out) == first
    knapbench("run", SMALL, *BRIEF, "--budget", 0.1, "--out", out, "--set-aside")
    assert stored(tmp_path / "out.1") == first
    assert cells(out)["core/greedy-trap"]["capacity"] == 1000


def test_a_full_disk_loses_nothing(knapbench, tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    arguments = ["run", SMALL, "--solver", "core", "--out", tmp_path]
    done = knapbench(*arguments, preexec_fn=fill_the_disk, status=2)
    assert "cannot write" in done.stderr and "resumes" in done.stderr
    first_line = (tmp_path / "journal.jsonl").read_text().splitlines()[0]
    knapbench(*arguments)
    times = [sample["real_time"] for sample in repetitions(tmp_path, "core/greedy-trap")]
    assert len(times) == 1000
    assert times[:100] == pytest.approx([s[0] * 1e9 for s in json.loads(first_line)["samples"]])


def test_a_folder_that_cannot_be_written(knapbench):
    assert "cannot write" in knapbench("run", SMALL, "--out", "/proc/results", status=2).stderr


def test_shards_keep_rivals_together_and_merge(knapbench, tmp_path):
    group = {"name": "g", "family": "paper", "items": [5, 9], "capacities": [100, 999], "seeds": 2}
    suite = write_suite(tmp_path, {**group, "solvers": ["dp", "core"], "repetitions": 2})
    shards = [tmp_path / str(index) for index in (1, 2, 3)]
    for shard in shards:
        knapbench("run", suite, "--shard", f"{shard.name}/3", "--out", shard)
        done = [cell for cell in cells(shard).values() if cell["finished_rounds"]]
        assert 0 < len(done) == 2 * len({cell["instance"] for cell in done}) < 16
    whole = tmp_path / "whole"
    assert "missing" in knapbench("merge", *shards[:2], "--out", whole).stderr
    assert "16 of 16" in knapbench("merge", *shards, "--out", whole).stdout
    samples = [entry for shard in shards for entry in stored(shard)["benchmarks"]]
    assert sorted(e["real_time"] for e in stored(whole)["benchmarks"]) == pytest.approx(
        sorted(e["real_time"] for e in samples)
    )
    assert "both measured" in knapbench("merge", whole, shards[0], "--out", whole, status=2).stderr
    assert "other results" in knapbench("merge", *shards[1:], "--out", whole, status=2).stderr
    knapbench("run", SMALL, *BRIEF, "--out", tmp_path / "other")
    done = knapbench("merge", shards[0], tmp_path / "other", "--out", whole, status=2)
    assert "other settings" in done.stderr


@pytest.mark.parametrize("suite", ["quick", "scaled", "paper", "models", "families", "dense"])
def test_shipped_suites_make_a_plan(knapbench, suite):
    assert knapbench("run", suite, "--dry-run").stderr.startswith("Plan: ")


def test_public_optima(knapbench, tmp_path):
    instances = ROOT.parent / "shared" / "instances"
    if not instances.is_dir():
        pytest.skip("the public instances are not beside the checkout")
    files = ["pisinger/*", "plain/knap*", "plain/f8*", "kplib/*", "jooken/*_c_1000000_*"]
    group = {"name": "p", "files": files, "solvers": ["core"], "once": True, "shared_worker": True}
    knapbench("run", write_suite(tmp_path, group), "--instances", instances, "--out", tmp_path)
    optima = {
        row["instance"]
        or os.path.basename(row["file"]).removesuffix(".kp").removesuffix(".in"): row["optimum"]
        for row in rows(instances / "public.csv")
    }
    found = cells(tmp_path).values()
    assert len(found) > 200
    assert {c["label"]: str(c["value"]) for c in found}.items() <= optima.items()
