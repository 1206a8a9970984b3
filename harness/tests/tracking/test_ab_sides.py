"""`ab` with solvers for sides."""

import json
import sys

import pytest
from conftest import PROGRAM
from support import ROOT, write_suite
from test_ab import UNTIMED, git
from test_python_solvers import EXACT, ONE_OVER, write

pytestmark = pytest.mark.usefixtures("own_python")


@pytest.fixture
def options(tmp_path):
    group = {"name": "g", "solvers": ["core"], "files": [str(ONE_OVER)], "repetitions": 2}
    return ["--suite", write_suite(tmp_path, group), "--json", "--seconds", "0.01", *UNTIMED]


def only_cell(done):
    [cell] = json.loads(done.stdout)["cells"]
    return cell


def solvers_in(folder):
    runs = [json.loads((folder / name).read_text()) for name in ("old.json", "new.json")]
    return [run["cells"][0]["solver"] for run in runs]


def test_a_mended_function_passes_and_a_broken_one_fails(knapbench, tmp_path, options):
    broken = f"py:{write(tmp_path / 'broken/s.py', 'SLACK = 1' + EXACT)}:solve"
    mended = f"py:{write(tmp_path / 'mended/s.py', 'SLACK = 0' + EXACT)}:solve"
    cell = only_cell(knapbench("ab", broken, mended, *options))
    assert (cell["old_status"], cell["new_status"]) == ("over-budget", "ok")
    assert cell["name"] == "py:s.py:solve/g:split-one-over"
    assert cell["low"] <= cell["change"] <= cell["high"]
    knapbench("ab", mended, broken, *options, status=1)


def test_unlike_solvers_are_paired_by_problem_and_not_judged_on_work(knapbench, tmp_path, options):
    for pair in ["dp", "hirschberg"], ["hirschberg", "dp"]:
        knapbench("ab", *pair, *options, "--out", tmp_path, status=(0, 1))
        changes = knapbench(
            "compare",
            tmp_path / "old.json",
            tmp_path / "new.json",
            "--json",
            *UNTIMED,
            status=(0, 1),
        )
        assert only_cell(changes)["name"] == "g:split-one-over"
        assert "work" not in [each["signal"] for each in only_cell(changes)["signals"]]
        assert solvers_in(tmp_path) == pair


def test_an_external_solver_against_a_program(knapbench, tmp_path, options):
    write(tmp_path / "s.py", "SLACK = 1" + EXACT)
    served = f"x={sys.executable} {ROOT}/harness/pytorch/function_solver.py solve s {tmp_path}"
    arguments = ["ab", PROGRAM, "x", "--external", served, *options]
    assert "name with --solver" in knapbench(*arguments, status=2).stderr
    cell = only_cell(knapbench(*arguments, "--solver", "dp", status=1))
    assert (cell["old_status"], cell["new_status"]) == ("ok", "over-budget")


def test_no_two_rounds_run_the_same_file(knapbench, tmp_path, options):
    """A file's luck in physical memory would otherwise pass for a change in the code."""
    logged = """
def logged(m, r, b):
    file = os.stat(f"/proc/{os.getppid()}/exe")
    with open("log", "a") as log: print(file.st_dev, file.st_ino, file=log)
    return solve(m, r, b)
"""
    write(tmp_path / "s.py", "import os\nSLACK = 0" + EXACT + logged)
    sides = [PROGRAM, PROGRAM, "--solver", "py:s.py:logged"]
    done = knapbench("ab", *sides, *options, status=(0, 1), cwd=tmp_path)
    assert len(set((tmp_path / "log").read_text().splitlines())) == 2 * 6
    assert "bias" not in done.stderr


def test_a_name_that_is_both_follows_the_other_side(knapbench, tmp_path, options):
    git(tmp_path, "init", "-q")
    git(tmp_path, "commit", "-qm", "nothing to build", "--allow-empty")
    git(tmp_path, "tag", "dp")
    (tmp_path / "knapbench.json").write_text('{"build": "false", "worker": "knapbench"}')

    def said(*sides, status):
        return knapbench("ab", *sides, *options, status=status, cwd=tmp_path).stderr

    assert "taken as the solver. For the other, write rev:dp" in said("dp", "solver:dp", status=0)
    assert "taken as the revision. For the other, write solver:dp" in said("dp", "HEAD", status=125)
    assert "dp does not build" in said("rev:dp", "core", status=125)
    assert "hirschberg" in said("core", "hirshberg", status=2)
    assert "nothing to choose" in said("core", "greedy", "--solver", "dp", status=2)


@pytest.mark.parametrize(("flags", "per_process"), [([], 2), (["--fresh"], 1)])
def test_pytorch_starts_once_a_round(knapbench, tmp_path, flags, per_process):
    """No process may time two rounds of one cell."""
    head = "from . import version\n__version__ = '2'\n"
    write(
        tmp_path / "torch/__init__.py", head + "set_num_threads = get_num_threads = lambda n=1: n"
    )
    write(tmp_path / "torch/version.py", "")
    logged = """
def logged(m, r, b):
    with open("log", "a") as log: print(os.getpid(), b, file=log)
    return solve(m, r, b)
"""
    write(tmp_path / "s.py", "import os, torch\nSLACK = 0" + EXACT + logged)
    group = {"name": "g", "solvers": ["core"], "family": "paper", "items": [4]}
    suite = write_suite(tmp_path, group | {"capacities": [100, 200], "repetitions": 1})
    options = ["--suite", suite, "--seconds", "0.01", "--out", "out", *UNTIMED, *flags]
    knapbench("ab", "core", "py:s.py:logged", *options, status=(0, 1), cwd=tmp_path)
    visits = set((tmp_path / "log").read_text().splitlines())
    kept = json.loads((tmp_path / "out/new.json").read_text())["cells"]
    assert len(visits) == sum(cell["finished_rounds"] for cell in kept)
    assert len(visits) == per_process * len({visit.split()[0] for visit in visits})
