import json
import math
import random
import re
import signal
import subprocess
from subprocess import PIPE

import pytest
from conftest import PROGRAM
from support import DATA, MODELS, SMALL, answers, rows

EXACT = ["hirschberg-simd", "core"]
NEARLY_EXACT = ["dp", "hirschberg", "ilp"]
ALL = ",".join([*EXACT, *NEARLY_EXACT, "greedy"])
MODEL_ROWS = rows(DATA / "models.csv")


def check_answers(found, optimum):
    for answer in found:
        assert answer["status"] == "ok"
        assert answer["weight"] <= answer["capacity"]
        value = answer["runtime_saved"]
        if answer["solver"] in NEARLY_EXACT:
            assert math.isclose(value, optimum, rel_tol=1e-5)
        elif answer["solver"] == "greedy":
            assert value <= optimum * (1 + 1e-12)
        elif isinstance(optimum, int):
            assert value == optimum
        else:
            assert math.isclose(value, optimum, rel_tol=1e-12)


@pytest.mark.parametrize("row", rows(DATA / "edge.csv"), ids=lambda row: row["file"])
def test_edge_cases(knapbench, row):
    path = DATA / row["file"]
    if row["optimum"] == "error":
        assert path.name in knapbench("solve", path, "--scale", 10000, status=2).stderr
        return
    found = answers(knapbench("solve", path, "--json", "--solver", ALL))
    assert len(found) == 6
    check_answers(found, int(row["optimum"]))
    count = len(json.loads(path.read_text())["memory"])
    assert all(sorted(a["saved"] + a["recomputed"]) == list(range(count)) for a in found)


@pytest.fixture(scope="module")
def model_cells(knapbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    common = {"models": ["*"], "once": True, "shared_worker": True}
    common["budgets"] = sorted({row["budget"] for row in MODEL_ROWS})
    groups = [
        {"name": "rounded", "solvers": ALL.split(","), **common},
        {"name": "exact", "solvers": ["core"], "scale": "exact", **common},
    ]
    (folder / "suite.json").write_text(json.dumps({"groups": groups}))
    knapbench("run", folder / "suite.json", "--out", folder)
    return json.loads((folder / "results.json").read_text())["cells"]


@pytest.mark.parametrize("row", MODEL_ROWS, ids=lambda row: f"{row['file']}@{row['budget']}")
def test_models(knapbench, model_cells, row):
    path = MODELS.parent / row["file"]
    for group, suffix, scale in [("rounded", "", "10000"), ("exact", "_bytes", "exact")]:
        optimum = json.loads(row["optimum" + suffix])
        found = [c for c in model_cells if c["instance"] == f"{group}:{path.stem}@{row['budget']}"]
        assert {cell["capacity"] for cell in found} == {int(row["capacity" + suffix])}
        if isinstance(optimum, float):
            # Records hold real runtimes scaled to whole numbers; `solve` gives them back.
            options = ["--budget", row["budget"], "--scale", scale, "--json"]
            check_answers(answers(knapbench("solve", path, *options)), optimum)
            optimum = found[0]["optimum"]
        check_answers([{**cell, "runtime_saved": cell["value"]} for cell in found], optimum)


def test_plan_is_readable(knapbench):
    text = knapbench("solve", MODELS / "llama3-70b.json", "--solver", "hirschberg-simd").stdout
    assert "756464000958630 saved" in text
    assert "mm_560" in text
    assert "over the budget; --scale exact" in text
    assert "\033" not in text


def test_plan_says_what_was_read(knapbench):
    table = "layer,size,time (ms)\na,4.1 GB,30\nb,1000 MB,5\nTotal,5.1 GB,35\n"
    text = knapbench("solve", "-", "--budget", "4.1GB", input=table).stdout
    assert "table; memory from 'size', runtime from 'time (ms)', name from 'layer'" in text
    assert "in line 4 are left out" in text
    (answer,) = answers(knapbench("solve", "-", "--budget", "4.1GB", "--json", input=table))
    assert (answer["runtime_saved"], answer["layout"]) == (30, "table")
    assert answer["columns"] == {"memory": "size", "runtime": "time (ms)", "name": "layer"}
    assert "runtime from 'column 1'" in knapbench("solve", DATA / "layouts" / "plain.txt").stdout


def test_recomputed_random_items_are_flagged(knapbench):
    table = "name,memory,runtime\nmm,5,30\nnative_dropout_3,5,1\n"
    for budget, flagged in [(5, [1]), (10, None)]:
        (answer,) = answers(knapbench("solve", "-", "--budget", budget, "--json", input=table))
        assert answer.get("recomputed_random") == flagged
        text = knapbench("solve", "-", "--budget", budget, input=table).stdout
        assert ("random items: native_dropout_3" in text) == bool(flagged)


@pytest.mark.parametrize(
    ("options", "rounds"),
    [
        ([], False),
        (["--solver", "core,greedy"], False),
        (["--scale", 10000], True),
        (["--solver", "core,hirschberg-simd"], True),
    ],
)
def test_a_plan_fits_the_budget_unless_rounding_is_asked_for(knapbench, options, rounds):
    model = MODELS / "llama3-405b.json"
    sizes = json.loads(model.read_text())["bytes"]
    answer = answers(knapbench("solve", model, "--budget", "6GiB", "--json", *options))[0]
    assert (sum(sizes[item] for item in answer["saved"]) > 6 * 2**30) == rounds


def test_instruction_sets_agree(knapbench):
    options = ["solve", MODELS / "gpt2-xl.json", "--solver", "hirschberg-simd", "--json"]
    (best,) = answers(knapbench(*options, "--threads", 2))
    (plain,) = answers(knapbench(*options, env={"KNAPBENCH_ISA": "portable"}))
    assert plain["isa"] == "portable"
    assert plain["saved"] == best["saved"]


def test_pytorch_names_are_aliases(knapbench):
    found = answers(knapbench("solve", SMALL, "--json", "--solver", "dp_knapsack"))
    assert found[0]["solver"] == "dp"


@pytest.mark.parametrize(
    "limit, status",
    [(["--memory-limit", "1MB"], "out-of-memory"), (["--time-limit", "0.001"], "timeout")],
)
def test_limits_exit_3(knapbench, limit, status):
    instance = knapbench("generate", "paper", "--items", 2000, "--capacity", "1e6").stdout
    options = ["--solver", "hirschberg", "--json", *limit]
    (answer,) = answers(knapbench("solve", "-", *options, input=instance, status=3))
    assert answer["status"] == status


def test_a_table_beyond_the_machine_is_refused_by_default(knapbench):
    instance = knapbench("generate", "paper", "--items", 2000, "--capacity", "2.92e9").stdout
    done = knapbench("solve", "-", "--solver", "dp", input=instance, status=3)
    assert "23.4" in done.stderr and "this machine can spare" in done.stderr


@pytest.mark.parametrize("python", ["/no/such/python", "without-packages"])
def test_pytorch_is_optional(knapbench, tmp_path, python):
    if python == "without-packages":
        python = tmp_path / "python"
        python.write_text('#!/bin/sh\nexec python3 -S "$@"\n')
        python.chmod(0o755)
    env = {"KNAPBENCH_PYTHON": str(python)}
    (answer,) = answers(knapbench("solve", SMALL, "--solver", "torch:dp", "--json", env=env))
    assert answer["status"] == "skipped"
    assert "TORCH=1" in answer["message"]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["slove"], "did you mean 'solve'?"),
        (["solve"], "name an instance file"),
        (["solve", "missing.json"], "missing.json"),
        (["solve", SMALL, "--solver", "hirshberg"], "did you mean 'hirschberg'?"),
        (["solve", SMALL, "--solver", ""], "unknown solver"),
        (["solve", SMALL, "--threads", "0"], "--threads takes a whole number"),
        (["solve", SMALL, "--time-limit", "nan"], "--time-limit takes a number above 0"),
        (["solve", SMALL, "--memory-limit", "lots"], "not a size"),
        (["solve", SMALL, "--external", "core=true"], "named 'core' already"),
        (["solve", SMALL, "--external", "x=./nowhere"], "no program './nowhere'"),
        (["run", "quik", "--dry-run"], "did you mean 'quick'?"),
        (["run", "quick"], "--out"),
        (["run", "quick", "--shard", "3/2"], "from 1 to 2"),
        (["run", "public", "--dry-run"], "--instances"),
    ],
)
def test_bad_usage_exits_2(knapbench, arguments, message):
    done = knapbench(*arguments, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_every_command_has_examples(knapbench):
    listing = knapbench("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = [line.split()[0] for line in listing.splitlines()]
    assert {"solve", "run", "report", "compare", "ab", "history", "frontier"} <= set(commands)
    for command in commands:
        assert "Example" in knapbench(command, "--help").stdout


def test_a_plural_title_is_not_in_seconds(knapbench):
    table = "size,times (ms)\n1,500\n1,1.2 s\n"
    (answer,) = answers(knapbench("solve", "-", "--budget", 1, "--json", input=table))
    assert (answer["saved"], answer["runtime_saved"]) == ([1], 1200)


def test_a_long_solve_shows_its_best_and_an_interrupt_prints_it(tmp_path):
    """Subset sum with 54-bit weights, which no search finishes."""
    draw = random.Random(1)
    weights = [draw.randrange(2**54) for _ in range(200)]
    capacity = sum(weights) // 2
    items = [f"{each} {each}" for each in weights]
    (tmp_path / "hard").write_text("\n".join([f"200 {capacity}", *items]))
    command = [PROGRAM, "solve", tmp_path / "hard", "--json"]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True) as solving:
        shown = re.search(r"best (\d+), bound (\d+)", solving.stderr.readline())
        solving.send_signal(signal.SIGINT)
        answer = json.loads(solving.communicate()[0])
    assert solving.returncode == -signal.SIGINT
    assert (answer["status"], answer["message"]) == ("timeout", "it was interrupted")
    assert 0 < int(shown[1]) <= answer["runtime_saved"] < answer["bound"] <= int(shown[2])
    assert answer["weight"] <= capacity
