"""The table by class, the profile and the fits, from times that are made up."""

import json
import math

import pytest
from scipy import stats
from support import rows, stored, write_suite

LIMIT = 10
SIZES = [10, 20, 40, 80]
# None is a timeout.
SECONDS = {"core": [1e-3, 4e-3, 16e-3, 64e-3], "dp": [1.05e-3, 1e-3, 0.5, None]}


@pytest.fixture(scope="module")
def report(knapbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    group = {"name": "g", "class": "c", "family": "circle", "items": SIZES, "capacities": [900]}
    group |= {"solvers": list(SECONDS), "once": True, "time_limit": LIMIT}
    knapbench("run", write_suite(folder, group), "--out", folder / "run")
    run = stored(folder / "run")
    for cell, sample in zip(run["cells"], list(run["benchmarks"]), strict=True):
        if seconds := SECONDS[cell["solver"]][SIZES.index(cell["items"])]:
            sample["real_time"] = seconds * 1e9
        else:
            cell["status"] = "timeout"
            run["benchmarks"].remove(sample)
    # Sorted keys put the samples before the cells, as `jq -S` does.
    (folder / "run/results.json").write_text(json.dumps(run, sort_keys=True))
    knapbench("report", folder / "run")
    return folder / "run"


def series(path):
    blocks = path.read_text().split("\n\n\n")
    lines = [[line for line in block.splitlines() if line and line[0] != "#"] for block in blocks]
    return [[tuple(map(float, line.split())) for line in block] for block in lines if block]


def test_the_class_table_charges_for_a_timeout(report):
    core, dp = rows(report / "tables/1-g-classes-summary.csv")
    assert [(row["Class"], row["Solved"], row["Wins"]) for row in (core, dp)] == [
        ("c", "4", "2"),
        ("c", "3", "1"),
    ]
    times = SECONDS["dp"][:3]
    shifted = stats.gmean([each + 1e-3 for each in [*times, LIMIT]]) - 1e-3
    assert float(dp["Shifted mean (s)"]) == pytest.approx(shifted)
    assert float(dp["Penalised mean (s)"]) == pytest.approx((sum(times) + 2 * LIMIT) / 4)
    assert float(dp["Worst case"]) == pytest.approx(0.5 / 16e-3)


def test_exponents_are_those_of_scipy(report):
    core, dp = rows(report / "tables/1-g-growth.csv")
    assert float(core["Time against n"]) == pytest.approx(2)
    assert (core["Time against W"], dp["Unsolved"]) == ("", "1")
    fit = stats.linregress([math.log(n) for n in SIZES[:3]], list(map(math.log, SECONDS["dp"][:3])))
    assert float(dp["Time against n"]) == pytest.approx(fit.slope)
    high = fit.slope + stats.t.ppf(0.975, 1) * fit.stderr
    assert float(dp["Time against n high"]) == pytest.approx(high, rel=1e-4)


def test_the_profile_and_the_scatter_show_every_problem(report):
    core, dp = series(report / "figures/1-g-profile.dat")
    assert core[1:5] == [(1, 0.25), (1, 0.5), (1, 0.75), (4, 1)]
    assert dp[1:] == [(1, 0.25), (1.05, 0.5), (31.25, 0.75), (62.5, 0.75)]
    solved, unsolved = series(report / "figures/1-g-scatter-1-dp.dat")
    assert (len(solved), unsolved) == (3, [(64e-3, LIMIT, LIMIT, LIMIT)])
    assert (report / "figures/1-g-memory-n.png").exists()
