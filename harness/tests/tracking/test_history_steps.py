"""What `history` finds in made-up series, on made-up branches."""

import json
import math
import random

import pytest
from made_up import Store, cell


def timed(level, source, noise=0.003, name="dp/a", **fields):
    return cell(name, [[level * source.lognormvariate(0, noise)]], **fields)


@pytest.fixture
def store(knapbench, tmp_path):
    return Store(knapbench, tmp_path / "store")


@pytest.mark.parametrize("share", [0.03, 0.1, 0.3, 0.5])
def test_two_bands_are_no_steps_and_hide_no_large_one(store, share):
    source = random.Random(1)
    for i in range(120):
        levels = [31 if source.random() < share else 20 for _ in range(21)]
        levels[20] *= 4 if i >= 70 else 1
        store.add(i, [timed(level, source, name=f"dp/{k}") for k, level in enumerate(levels)])
    [(name, signal, before, after)] = store.steps()
    assert (name, signal, before, after) == ("dp/20", "seconds", 69, 70)


def test_a_creep_is_one_step_apart_from_a_step_near_it(store):
    source = random.Random(2)
    for i in range(60):
        level = (1.3 if i >= 6 else 1) * 1.01 ** min(max(i - 15, 0), 30)
        store.add(
            i, [timed(level, source, instructions=int(1e9 * 1.001 ** min(max(i - 15, 0), 30)))]
        )
    step, *creeps = store.read()["steps"]
    assert (store.number(step["first_after"]), step["creep"]) == (6, False)
    for creep, size in zip(
        sorted(creeps, key=lambda each: each["signal"]), [1.001**30, 1.01**30], strict=True
    ):
        assert creep["creep"] and creep["new"] / creep["old"] == pytest.approx(size, abs=0.01)
        assert abs(store.number(creep["last_before"]) - 15) <= 1
        assert abs(store.number(creep["first_after"]) - 45) <= 1


def test_peak_rss_grows_but_its_noise_and_a_spike_do_not(store):
    source = random.Random(3)
    for i in range(30):
        peak = (24 << 20 if i >= 20 else 0) + (90 << 20 if i in (7, 19) else 0)
        store.add(i, [timed(100, source, peak_rss=peak + source.choice([1, 3]) * 2**20)])
    assert store.steps() == [("dp/a", "peak_rss", 18, 20)]


def test_a_new_compiler_hides_no_wrong_answer_and_is_named(store):
    source = random.Random(4)
    for i in range(12):
        late = i >= 6
        fields = {"status": "suboptimal" if late else "ok", "instructions": 2000 if late else 1000}
        build = {"compiler": "GNU 13" if late else "GNU 12"}
        store.add(i, [timed(200 if late else 100, source, **fields)], build=build)
    assert store.steps() == [("dp/a", "status", 5, 6)]
    assert "compiler: GNU 12 and GNU 13" in store.read()["steps"][0]["note"]
    assert store.number(store.read()["environments"][0]["commit"]) == 6


def test_a_wrong_answer_counts_at_once_and_a_slow_machines_timeout_never(store):
    source = random.Random(5)
    for i in range(9):
        slow = 3 <= i < 6
        status = "timeout" if slow else "over-budget" if i == 8 else "ok"
        store.add(i, [timed(100, source, status=status)], fingerprint=str(slow))
    assert store.steps() == [("dp/a", "status", 7, 8)]


@pytest.mark.parametrize("format_", [1, 2])
def test_dropped_and_merged_branches_are_lines_of_their_own(store, format_):
    source = random.Random(6)

    def add(number, level, *parents):
        store.add(number, [timed(level, source, work=level)], parents=parents, format_=format_)

    for i in range(6):
        add(i, 100, *([i - 1] if i else []))
    for i in range(10, 15):  # dropped by a force push
        add(i, 100, i - 1 if i > 10 else 5)
    for i in range(20, 24):
        add(i, 200, i - 1 if i > 20 else 5)
    for i in range(30, 38):  # a release branch, which is then merged
        add(i, 100, i - 1 if i > 30 else 2)
    add(40, 200, 23, 37)
    add(41, 200, 40)
    assert sorted(store.steps()) == [("dp/a", "seconds", 5, 20), ("dp/a", "work", 5, 20)]
    main = [store.number(run["commit"]) for run in store.read()["runs"] if run["main_line"]]
    assert main == [*range(6), *range(20, 24), 40, 41]


def test_labels_are_never_cut(store, knapbench):
    labels = [f"nightly-build-of-the-solver-2026-{i}" for i in range(4)]
    for i, label in enumerate(labels):
        store.add(i, [cell("dp/a", [[100]], work=i // 2)], label=label)
    assert f"{labels[1]}..{labels[2]}" in knapbench("history", "--store", store.folder).stdout


def add_paired(store, levels, reference, source, error=0.002, **context):
    """`levels` has each cell's levels, and `reference` gives a commit's."""
    for i in range(len(levels[0])):
        ratios = {
            f"dp/{k}": each[i] / each[reference(i)] * source.lognormvariate(0, error)
            for k, each in enumerate(levels)
        }
        cells = [timed(100 * each[i], source, 0.3, f"dp/{k}") for k, each in enumerate(levels)]
        store.add(
            i,
            cells,
            reference=reference(i),
            ratios=ratios,
            error=error,
            **{key: value(i) for key, value in context.items()},
        )


@pytest.mark.parametrize("link", [1000, 10, 1])
def test_paired_steps_of_2_percent_are_found_along_a_chain_of_references(store, link):
    """Each link is on another machine. With short ones, the levels wander as a creep would."""
    levels = [[1.02 if i >= 20 + k and k < 5 else 1 for i in range(100)] for k in range(30)]
    add_paired(
        store,
        levels,
        lambda i: max(i - 1, 0) // link * link,
        random.Random(7),
        fingerprint=lambda i: str(max(i - 1, 0) // link % 3),
    )
    assert store.steps() == [(f"dp/{k}", "seconds", 19 + k, 20 + k) for k in range(5)]


def test_an_uneven_creep_of_small_steps_is_one(store):
    source = random.Random(8)
    rises = [source.choice([0, 0, 0.008]) if 20 <= i < 60 else 0 for i in range(80)]
    levels = [math.exp(sum(rises[: i + 1])) for i in range(80)]
    add_paired(store, [levels], lambda i: 0, source, error=0.001)
    [step] = store.read()["steps"]
    assert step["creep"] and step["new"] / step["old"] == pytest.approx(levels[-1], abs=0.005)


def test_strict_fails_only_on_what_is_neither_undone_nor_accepted(store, knapbench, tmp_path):
    for i, (work, size) in enumerate(zip([1, 1, 2, 2, 1, 1, 1, 1], [5] * 6 + [6] * 2, strict=True)):
        store.add(i, [cell("dp/a", [[100]], work=work, bytes_requested=size)])

    def standings(*accepted, status):
        (tmp_path / "knapbench.json").write_text(json.dumps({"accepted": accepted}))
        command = ["history", "--store", store.folder, "--strict", "--json"]
        done = knapbench(*command, status=status, cwd=tmp_path)
        return done.stderr or [each["standing"] for each in json.loads(done.stdout)["steps"]]

    entry = {"commit": store.hash(6)[:8], "reason": "It is faster so"}
    assert "open regressions: 1" in standings(status=1)
    assert standings(entry, status=0) == ["undone", None, "accepted"]
    assert standings(entry | {"cell": "dp/*", "signal": "bytes_requested"}, status=0)
    for other in {"commit": store.hash(5)}, {"cell": "core/*"}, {"signal": "time"}:
        standings(entry | other, status=1)
    assert '"reason"' in standings({"commit": "v1"}, status=2)
    knapbench("history", "--store", store.folder)


@pytest.mark.parametrize(("commit", "status"), [(14, 1), (29, 0), (30, 0)])
def test_what_a_creep_adds_after_it_was_accepted_is_open(
    store, knapbench, tmp_path, commit, status
):
    levels = [1.01 ** min(max(i - 10, 0), 20) for i in range(40)]
    add_paired(store, [levels], lambda i: 0, random.Random(9), error=0.001)
    entry = {"commit": store.hash(commit), "reason": "r"}
    (tmp_path / "knapbench.json").write_text(json.dumps({"accepted": [entry]}))
    knapbench("history", "--store", store.folder, "--strict", status=status, cwd=tmp_path)


def test_memory_that_falls_only_part_of_the_way_back_stays_open(store):
    for i in range(16):
        store.add(i, [cell("dp/a", [[100]], peak_rss=[1000, 20, 400, 200][i // 4] << 20)])
    assert [step["standing"] for step in store.read()["steps"]] == [None, "open", None]


def test_two_runs_of_a_commit_outvote_a_third(store):
    levels = [1.02 if i >= 10 else 1 for i in range(20)]
    add_paired(store, [levels], lambda i: 0, random.Random(10), error=0.003)
    for name, ratio in [("again", 1), ("disturbed", 1.04)]:
        (store.folder / "9.json").rename(store.folder / f"9-{name}.json")
        store.add(9, [cell("dp/0", [[100]])], reference=0, ratios={"dp/0": ratio}, error=0.003)
    assert store.steps() == [("dp/0", "seconds", 9, 10)]
