"""`compare` on the files of other programs."""

import json

import pytest


def rows(times, name="BM_x", **keys):
    return [{"name": name, "real_time": time, "time_unit": "ns"} | keys for time in times]


def untagged(mean, deviation, name="BM_x"):
    figures = {"mean": mean, "median": mean, "stddev": deviation}
    return [rows([time], f"{name}_{suffix}")[0] for suffix, time in figures.items()]


def aggregates(mean, deviation, count):
    tags = {"run_name": "BM_x", "run_type": "aggregate", "repetitions": count}
    return [row | tags | {"aggregate_name": row["name"][5:]} for row in untagged(mean, deviation)]


def document(benchmarks, **context):
    return json.dumps({"context": context, "benchmarks": benchmarks}, indent=1)


@pytest.fixture
def compare(knapbench, tmp_path):
    def run(old, new, status=0, **context):
        (tmp_path / "old").write_text(document(old))
        (tmp_path / "new").write_text(document(new, **context))
        done = knapbench("compare", tmp_path / "old", tmp_path / "new", "--json", status=status)
        return {each["name"]: each["verdict"] for each in json.loads(done.stdout)["cells"]}

    return run


def test_aggregates_are_tested_by_their_mean_deviation_and_count(compare):
    assert compare(aggregates(100, 8, 20), aggregates(115, 8, 20), status=1) == {"BM_x": "slower"}
    assert compare(aggregates(100, 8, 2), aggregates(115, 8, 2), status=2) == {
        "BM_x": "too noisy to tell"
    }
    assert compare(untagged(100, 1), untagged(120, 1), status=1) == {"BM_x": "slower"}


def test_untagged_aggregates_are_no_cells_but_lookalikes_are(compare):
    old, new = (
        rows([99.9, 100, 100.1]) + untagged(100, deviation) + rows([5, 5], "BM_mean")
        for deviation in (0.1, 9)
    )
    assert compare(old, new) == {"BM_x": "no difference", "BM_mean": "no difference"}


@pytest.mark.parametrize(
    "benchmark",
    [
        lambda time, place: rows([time], family_index=place),
        lambda time, place: rows([time], repetition_index=0, repetitions=1),
        lambda time, place: rows([time] * 3) + untagged(time, 0),
        lambda time, place: aggregates(time, 0.1, 9),
    ],
)
def test_benchmarks_of_one_name_stay_apart(compare, benchmark):
    old, new = (benchmark(1000, 0) + benchmark(time, 1) for time in (10, 30))
    found = compare(old, new, status=1)
    assert [name for name in found if found[name] == "slower"] == ["BM_x#2"]


def test_a_doubling_needs_no_test(compare):
    assert compare(rows([100]), rows([200]), status=1) == {"BM_x": "slower"}
    assert compare(rows([100]), rows([190]), status=2) == {"BM_x": "too noisy to tell"}
    compare(rows([100, 900]), rows([2000, 90000]), status=1)


def test_another_processor_stops_the_comparison_and_a_name_does_not(compare):
    compare(rows([100]), rows([900]), status=1, host_name="runner-2")
    assert compare(rows([100]), rows([900]), status=2, num_cpus=64) == {"BM_x": "not compared"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_is_followed(knapbench, tmp_path, encoding):
    (tmp_path / "old").write_text(document(rows([100])))
    (tmp_path / "new").write_text("\ufeff" + document(rows([300])), encoding=encoding)
    assert "+200" in knapbench("compare", tmp_path / "old", tmp_path / "new", status=1).stdout


@pytest.mark.parametrize("form", ["warming up\n{}", "[info] warming up\n{}", "{}\nwarming up\n"])
def test_text_outside_the_json_is_quoted(knapbench, tmp_path, form):
    (tmp_path / "file").write_text(form.format(document(rows([100]))))
    error = knapbench("compare", tmp_path / "file", tmp_path / "file", status=2).stderr
    assert "text outside the JSON" in error
    assert "warming up'" in error


def test_times_of_threads_are_not_compared_across_library_versions(compare, knapbench, tmp_path):
    old, new = (rows([800] * 3, "one") + rows([time] * 3, "four", threads=4) for time in (200, 800))
    assert compare(old, new, status=1)["four"] == "slower"
    assert compare(old, new, status=1, library_version="v1.8.5")["four"] == "slower"
    found = compare(old, new, library_version="v1.9.1")
    assert found == {"one": "no difference", "four": "not compared"}
    said = knapbench("compare", tmp_path / "old", tmp_path / "new").stdout
    assert "library_version" in said
    assert said.endswith("No regression in 1 cell; 1 not judged (four).\n")
    exported = json.loads(knapbench("export", tmp_path / "new").stdout)["benchmarks"]
    assert [row["threads"] for row in exported] == [1, 4]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("a/process_time", True),
        ("a/process_time/real_time", True),
        ("a", True),
        ("a/real_time", False),
    ],
)
def test_cpu_time_is_judged_where_it_is_a_measurement_of_its_own(compare, name, counts):
    old, new = (rows([50] * 3, name, cpu_time=cpu) for cpu in (100, 200))
    expected = {name: "no difference"} | ({f"{name} (cpu_time)": "slower"} if counts else {})
    assert compare(old, new, status=int(counts)) == expected


@pytest.mark.parametrize("opening", [{}, {"tags": [1, {"a": 2, "b": 3}]}, {"label": '1,"2":3,'}])
def test_rows_that_start_alike_keep_their_own_members(knapbench, tmp_path, opening):
    """The reader parses the common start of neighbouring rows only once."""
    start = {"name": "BM_" + "x," * 60} | opening
    endings = [{"real_time": 2, "time_unit": "us"}] * 2 + [{"real_time": 2000}] * 5
    text = document([start | ending for ending in endings])
    (tmp_path / "run").write_text(text)
    (cell,) = json.loads(knapbench("compare", *[tmp_path / "run"] * 2, "--json").stdout)["cells"]
    assert (cell["name"], cell["new_seconds"], cell["change"]) == (start["name"], 2e-6, 0)
    (tmp_path / "run").write_text("".join(text.rsplit('"real_time": 2000', 1)))
    assert "is not JSON" in knapbench("compare", *[tmp_path / "run"] * 2, status=2).stderr
