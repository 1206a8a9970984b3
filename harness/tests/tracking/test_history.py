import json
import random
import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from made_up import cell, write_run

FIXTURE = Path(__file__).parents[1] / "data" / "history-1"
STEP = 17


@pytest.fixture(scope="module")
def commits(tmp_path_factory):
    """A repository of 30 commits whose dates run backwards, and their hashes, oldest first."""
    folder = tmp_path_factory.mktemp("repository")
    stream = "".join(
        f"commit refs/heads/main\ncommitter Test <> {2_000_000 - i} +0000\ndata 3\nc{i:02}\n"
        for i in range(30)
    )

    def git(*arguments, **options):
        return subprocess.check_output(["git", *arguments], cwd=folder, text=True, **options)

    git("init", "-q")
    git("fast-import", "--quiet", input=stream)
    return folder, git("rev-list", "--reverse", "main").split()


def planted_cells(i, source):
    def timed(name, level, **fields):
        return cell(name, [[level * source.lognormvariate(0, 0.01)]], **fields)

    after = i >= STEP
    return [
        timed("dp/step", 110 if after else 100),
        timed("dp/step-and-spike", 300 if i == STEP - 2 else 110 if after else 100),
        timed("dp/spike", 150 if i in (0, 9, 29) else 100, work=9999 if i == 9 else 5000),
        timed("dp/small", 102 if after else 100),
        timed("dp/machine", 130 if after else 100, yardstick_seconds=6.5e-5 if after else 5e-5),
        timed("dp/problem", 200 if after else 100, problem_digest=str(after)),
        timed("dp/settings", 200 if after else 100, fresh_memory=after),
        timed("dp/bytes", 100, bytes_requested=8001 if i >= 5 else 8000),
        timed("dp/wrong", 100, status="suboptimal" if i >= 25 else "ok"),
        timed("dp/mended", 120 if 10 <= i < 20 else 100),
    ]


@pytest.fixture(scope="module")
def store(knapbench, commits, tmp_path_factory):
    """The runs are added out of order, four at a time."""
    folder = tmp_path_factory.mktemp("with space")
    repository, hashes = commits
    source = random.Random(1)
    runs = [
        write_run(folder / f"run{i}", planted_cells(i, source), build={"commit": commit})
        for i, commit in enumerate(hashes)
    ]
    source.shuffle(runs)
    add = ["history", "add", "--store", folder / "store", "--repository", repository]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: knapbench(*add, *runs[i::4], runs[0]), range(4)))
    return folder / "store"


def read(knapbench, store):
    return json.loads(knapbench("history", "--store", store, "--json").stdout)


def test_runs_are_stored_once_and_in_git_order(knapbench, store, commits):
    runs = read(knapbench, store)["runs"]
    assert [run["commit"] for run in runs] == commits[1]
    assert runs[3]["subject"] == "c03"


def test_steps_are_found_at_their_commits_and_spikes_are_not(knapbench, store, commits):
    index = commits[1].index
    found = {
        (step["name"], step["signal"], index(step["last_before"]), index(step["first_after"]))
        for step in read(knapbench, store)["steps"]
    }
    assert found == {
        ("dp/step", "seconds", STEP - 1, STEP),
        ("dp/step-and-spike", "seconds", STEP - 1, STEP),
        ("dp/bytes", "bytes_requested", 4, 5),
        ("dp/wrong", "status", 24, 25),
        ("dp/mended", "seconds", 9, 10),
        ("dp/mended", "seconds", 19, 20),
    }
    before, after = commits[1][STEP - 1 : STEP + 1]
    assert f"{before[:10]}..{after[:10]}" in knapbench("history", "--store", store).stdout


def test_machines_are_kept_apart_and_reruns_are_one_commit(knapbench, tmp_path):
    for number, (commit, level, machine) in enumerate(
        [(i, 100, "f1") for i in range(4)]
        + [(4, 150, "f1")] * 3
        + [(i, 200, "f2") for i in range(5, 9)]
    ):
        cells = [cell("dp/a", [[level + number / 100]])]
        run = write_run(tmp_path / "run", cells, fingerprint=machine)
        knapbench("history", "add", run, "--label", f"label {commit}", cwd=tmp_path)
    found = read(knapbench, tmp_path / "results" / "history")
    assert (len(found["runs"]), found["steps"]) == (11, [])


@pytest.mark.parametrize("depths", [[1] * 4, [9] * 4, [1, 99, 1, 99]])
def test_shallow_clones_order_by_ancestry(knapbench, commits, tmp_path, depths):
    repository, hashes = commits
    run = write_run(tmp_path / "run", [cell("dp/a", [[100]])])
    for number, depth in zip([22, 20, 23, 21], depths, strict=True):
        clone = tmp_path / str(number)
        subprocess.run(["git", "init", "-q", clone], check=True)
        fetch = ["git", "fetch", "-q", f"--depth={depth}", repository, hashes[number]]
        subprocess.run(fetch, cwd=clone, check=True)
        add = ["history", "add", run, "--commit", "FETCH_HEAD", "--store", tmp_path / "store"]
        knapbench(*add, cwd=clone)
    assert [run["commit"] for run in read(knapbench, tmp_path / "store")["runs"]] == hashes[20:24]


def test_an_unknown_revision_is_not_silently_a_label(knapbench, commits, tmp_path):
    run = write_run(tmp_path / "run", [cell("dp/a", [[100]])])
    add = ["history", "add", run, "--store", tmp_path / "store", "--repository", commits[0]]
    for revision in ["main~99", "0123abcd"]:
        assert revision in knapbench(*add, "--commit", revision, status=2).stderr
    assert not (tmp_path / "store").exists()
    assert "kept as a label" in knapbench(*add, "--commit", "nightly").stderr
    assert knapbench(*add, "--label", "main~99").stderr == ""


def test_a_trend_outlives_a_kernel_and_ignores_what_precision_allows(knapbench, tmp_path):
    for number in range(8):
        late = number >= 4
        cells = [cell("dp/a", [[130 if late else 100]], value=2**60 - late)]
        machine = {"cpu": "Made-up", "kernel": str(late)}
        run = write_run(tmp_path / "run", cells, machine=machine, fingerprint=str(late))
        knapbench("history", "add", run, "--label", number, cwd=tmp_path)
    [step] = read(knapbench, tmp_path / "results" / "history")["steps"]
    assert (step["signal"], step["first_after"]) == ("seconds", "4")


def test_format_1_still_reads(knapbench):
    [step] = read(knapbench, FIXTURE)["steps"]
    assert (step["first_after"], step["signal"], step["old"], step["new"]) == ("v3", "work", 50, 51)


def test_format_2_still_reads(knapbench):
    store = FIXTURE.with_name("history-2")
    found = read(knapbench, store)
    [step] = found["steps"]
    assert step["new"] / step["old"] == pytest.approx(1.1, abs=0.001)
    assert [run["subject"] for run in found["runs"] if run["unbuilt"]] == ["c3"]
    old, new = (
        next(store.glob(f"samples/{step['first_after'][:12]}*.{side}.json.gz"))
        for side in ("old", "new")
    )
    assert "slower" in knapbench("compare", old, new, status=1).stdout


def test_bad_runs_and_broken_writes_change_nothing(knapbench, tmp_path):
    store = shutil.copytree(FIXTURE, tmp_path / "store")
    stored = {path: path.read_bytes() for path in store.iterdir()}
    cells = [cell("dp/a", [[100.0] * 100])]
    good = write_run(tmp_path / "good", cells, build={"commit": "v5"})
    (tmp_path / "cut").write_text(good.read_text()[:300])
    (tmp_path / "foreign").write_text('{"benchmarks": []}')
    write_run(tmp_path / "newer", cells, knapbench_format=2)
    write_run(tmp_path / "dirty", cells, build={"commit": "abc-dirty"})
    for name in ["cut", "foreign", "newer", "dirty"]:
        add = ["history", "add", tmp_path / name, "--store", store]
        assert name in knapbench(*add, status=2).stderr

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    add = ["history", "add", good, "--store", store]
    knapbench(*add, status=2, preexec_fn=fill_disk)
    # What a writer leaves if it is killed in mid-write.
    (store / "v5-0123456789abcdef.json.4TSH03").write_text(good.read_text()[:300])
    assert {path: path.read_bytes() for path in store.glob("*.json")} == stored
    knapbench(*add)
    assert len(read(knapbench, store)["runs"]) == len(stored) + 1


def test_a_newer_store_is_refused(knapbench, tmp_path):
    write_run(tmp_path / "run.json", [], history={"format": 3})
    assert "history format 3" in knapbench("history", "--store", tmp_path, status=2).stderr
