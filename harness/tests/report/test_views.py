"""`export --csv`, `table`, `plot` and views files, on runs whose times are made up."""

import csv
import io
import json
import re
import shlex
import shutil
import statistics
import subprocess
from xml.etree import ElementTree

import pytest
from support import ROOT, rows, stored, write_suite

SPEED = {"core": 1e-6, "dp": 4e-6, "greedy": 5e-7}
SPREAD = [0.9, 0.95, 1, 1, 1.05, 1.1]
ONE = "pages = 'small' and capacity = 100 and seed = 1"
BY_SOLVER = ["--rows", "items", "--columns", "solver"]


def seconds(cell):
    return SPEED[cell["solver"]] * cell["items"] * cell["seed"] * (1 + (cell["pages"] == "huge"))


def rewrite(source, folder, time=seconds, change=lambda cell: None, cpu="Old CPU"):
    run = stored(source)
    run["context"]["machine"]["cpu"] = cpu
    for cell in run["cells"]:
        change(cell)
    cells = {cell["name"]: cell for cell in run["cells"]}
    run["benchmarks"] = [
        entry | {"real_time": 1e9 * time(cells[entry["name"]]) * SPREAD[entry["repetition_index"]]}
        for entry in run["benchmarks"]
        if entry["run_type"] == "iteration" and cells[entry["name"]]["status"] != "timeout"
    ]
    folder.mkdir(parents=True)
    (folder / "results.json").write_text(json.dumps(run))
    return folder


@pytest.fixture(scope="module")
def old(knapbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    group = {"name": "g", "family": "circle", "items": [10, 20], "capacities": [100, 1000]}
    group |= {"seeds": 3, "pages": ["small", "huge"], "solvers": list(SPEED)}
    group |= {"repetitions": 6, "rounds": 1, "shared_worker": True}
    knapbench("run", write_suite(folder, group), "--out", folder / "measured")
    return rewrite(folder / "measured", folder / "old")


@pytest.fixture(scope="module")
def new(old):
    def spoil(cell):
        if cell["solver"] == "dp":
            cell["status"] = "timeout" if cell["items"] == 20 else "over-budget"
        cell["divisor"] = 8 if cell["solver"] == "greedy" else 1

    return rewrite(old, old.parent / "new", lambda cell: 3 * seconds(cell), spoil, "New CPU")


@pytest.fixture
def table(knapbench, tmp_path):
    def make(*arguments):
        knapbench("table", *arguments, "--out", tmp_path / "t.csv")
        return rows(tmp_path / "t.csv")

    return make


@pytest.fixture
def plot(knapbench, tmp_path):
    def draw(*arguments):
        knapbench("plot", *arguments, "--out", tmp_path / "p.svg")
        labels = ElementTree.parse(tmp_path / "p.svg").iter("{http://www.w3.org/2000/svg}text")
        return ["".join(label.itertext()).strip() for label in labels]

    return draw


def exported(knapbench, *arguments):
    return list(csv.DictReader(io.StringIO(knapbench("export", *arguments, "--csv").stdout)))


def test_export_has_every_key_of_every_cell(knapbench, old, new):
    found = exported(knapbench, old, f"mine={new}")
    cells = stored(old)["cells"] + stored(new)["cells"]
    assert [row["run"] for row in found] == ["old"] * 72 + ["mine"] * 72
    assert {row["machine"] for row in found} == {"Old CPU", "New CPU"}
    for row, cell in zip(found, cells, strict=True):
        for key, value in cell.items():
            read = float(row[key]) if isinstance(value, float) else row[key]
            assert read == (str(int(value)) if isinstance(value, int) else value), key
    for row, cell in zip(found[:72], cells, strict=False):
        ends = [float(row[key]) / seconds(cell) for key in ("low", "seconds", "high")]
        assert ends == pytest.approx([0.9, 1, 1.1])


def test_every_field_is_a_column_with_no_further_code(knapbench, old):
    fields = re.findall(r"FIELD\([A-Z]+, (\w+)", (ROOT / "harness/records/fields.h").read_text())
    assert len(fields) > 70
    assert set(fields) <= set(exported(knapbench, old)[0])


def test_export_gives_every_sample(knapbench, old):
    found = exported(knapbench, old, "--samples", "--where", f"{ONE} and items = 10")
    assert [float(row["seconds"]) for row in found if row["solver"] == "dp"] == pytest.approx(
        [4e-5 * share for share in SPREAD]
    )


def test_pandas_reads_numbers_as_numbers(knapbench, old, new):
    pandas = pytest.importorskip("pandas")
    frame = pandas.read_csv(io.StringIO(knapbench("export", old, new, "--csv").stdout))
    assert [frame[name].dtype.kind for name in ("items", "capacity", "seconds")] == list("iif")
    assert all(name.isidentifier() for name in frame.columns)


def test_whole_numbers_stay_exact_and_divide_as_reals(knapbench, table, old, tmp_path):
    large = rewrite(old, tmp_path / "large", change=lambda cell: cell.update(work=2**62 + 1))
    assert exported(knapbench, large)[0]["work"] == str(2**62 + 1)
    found = table(
        old, "--rows=items", "--value=items / capacity", "--where", f"{ONE} and is_default"
    )
    assert [row["items / capacity"] for row in found] == ["0.1", "0.2"]


def test_a_table_has_medians_and_intervals(table, old):
    ten, twenty = table(old, *BY_SOLVER, "--where", ONE)
    assert (ten["items"], twenty["items"]) == ("10", "20")
    figures = [float(twenty[key]) for key in ("dp low", "dp (s)", "dp high", "core (s)")]
    assert figures == pytest.approx([72e-6, 80e-6, 88e-6, 20e-6])


@pytest.mark.parametrize("command", ["table", "plot"])
@pytest.mark.parametrize(
    ("where", "named", "unnamed"),
    [
        ("capacity = 100", "pages (huge or small)", "capacity"),
        ("pages = 'huge'", "capacity", "pages"),
    ],
)
def test_unlike_cells_are_refused_by_name(knapbench, old, tmp_path, command, where, named, unnamed):
    shape = BY_SOLVER if command == "table" else ["--x=items", "--by=solver"]
    out = tmp_path / ("a.csv" if command == "table" else "a.svg")
    done = knapbench(command, old, *shape, "--where", where, "--out", out, status=2)
    assert named in done.stderr and unnamed not in done.stderr and not out.exists()
    done = knapbench(command, old, *shape, "--where", where, "--out", out, "--aggregate=mean")
    assert named.split()[0] in done.stderr


def test_seeds_give_their_median_and_say_so(knapbench, old):
    text = knapbench("table", old, *BY_SOLVER, "--where=pages = 'small' and capacity = 100").stdout
    assert re.search(r"\n +10 +20 µs +80 µs +10 µs\n", text)
    assert "differ in seed" in text


@pytest.mark.parametrize(
    ("how", "oracle"),
    [
        ("median", statistics.median),
        ("mean", statistics.mean),
        ("geomean", statistics.geometric_mean),
        ("min", min),
        ("max", max),
        ("sum", sum),
        ("count", len),
    ],
)
def test_aggregates_are_those_of_python(table, old, how, oracle):
    for row in table(old, "--rows=solver", "--aggregate", how):
        times = [seconds(cell) for cell in stored(old)["cells"] if cell["solver"] == row["solver"]]
        assert float(list(row.values())[1]) == pytest.approx(oracle(times))


def test_a_note_names_the_aggregate(knapbench, old):
    assert "by their max" in knapbench("table", old, "--rows=solver", "--aggregate=max").stdout


def test_a_list_is_split_only_between_its_expressions(table, old):
    values = "--value=items, max(items, 1000000), length('a,(b')"
    row = table(old, "--rows=solver", "--aggregate=max", values)[0]
    assert [float(value) for value in list(row.values())[2:4]] == [1000000, 4]


def test_ratios_are_on_the_same_problem(table, old, new):
    found = table(
        old, "--rows=solver", "--relative-to=core", "--aggregate=max", "--where=not is_default"
    )
    assert [float(row["seconds"]) for row in found] == pytest.approx([4, 0.5])
    shape = ["--rows=items,solver", "--columns=run", "--where", ONE]
    core, *_, timeout, _ = table(old, new, *shape, "--relative-to=old")
    assert (float(core["old"]), float(core["new"])) == pytest.approx((1, 3))
    assert 2.5 < float(core["new low"]) < 3 < float(core["new high"]) < 3.6
    assert (timeout["new"], timeout["new note"]) == ("", "timeout")


def test_another_problem_of_the_same_name_is_no_baseline(table, old, tmp_path):
    other = rewrite(old, tmp_path / "other", change=lambda cell: cell.update(problem_digest="0"))
    row, *_ = table(old, other, "--rows=name", "--columns=run", "--relative-to=old")
    assert (row["other"], row["other note"]) == ("", "no baseline")


def test_runs_are_kept_apart(table, plot, old, new):
    found = table(old, new, *BY_SOLVER, "--where", ONE, "--aggregate=mean")
    assert [row["run"] for row in found] == ["old", "old", "new", "new"]
    assert {"old", "new"} <= set(plot(old, new, "--x=items", "--by=solver", "--where", ONE))


def test_wrong_answers_limits_and_scales_are_marked(table, plot, new):
    ten, twenty = table(new, *BY_SOLVER, "--where", ONE)
    notes = ten["dp note"], twenty["dp note"], ten["greedy note"]
    assert notes == ("wrong: over budget", "timeout", "at 1/8")
    marks = {"wrong answer", "timeout", "at 1/k of W"}
    assert marks <= set(plot(new, "--x=items", "--by=solver", "--where", ONE))
    assert not marks & set(plot(new, "--x=items", "--where", f"{ONE} and is_default"))


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        (
            "--value=secnds",
            "no such column: secnds.*\nThe columns are: run, machine, .*page_faults",
        ),
        ('--where=solver = "dp"', "single quotes"),
        ("--where=1; drop table cells", "may only read"),
        ("--where=1) or (1", "syntax error"),
        ("--where=load_extension('x')", "not authorized|unsafe|may only read"),
        ("--where=items in (select name from pragma_database_list)", "may only read|authoriz"),
        ("--from=delete from cells returning *", "may only read"),
        ("--from=attach 'made.db' as made", "may only read"),
        ("--from=cels", "The tables are: cells"),
        ("--value=avg(seconds)", "misuse of aggregate"),
        ("--where=items > 1e9", "nothing to show"),
        ("--relative-to=dq", "Each solver: core"),
        ("--aggregate=middle", "median"),
        (["--relative-to=dp", "--aggregate=sum"], "sum of ratios"),
        (["--where=items = 10", "--where=seed = 1"], "--where is given twice"),
        ("--from=select 'a' as name, seconds from cells", "columns that were not selected"),
        ("--label=a}b", "only letters"),
        ("--rename=dp", "NAME=TEXT"),
        ("--out=t.xls", r"\.csv, \.md or \.tex"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(knapbench, old, tmp_path, option, complaint):
    options = [option] if isinstance(option, str) else option
    done = knapbench("table", old, "--rows=name", *options, cwd=tmp_path, status=2)
    assert re.search(complaint, done.stderr), done.stderr
    assert not list(tmp_path.iterdir())


def test_an_entry_on_fewer_problems_than_its_rivals_says_so(table, plot, old):
    fewer = ["--aggregate=geomean", "--where", "solver != 'dp' or items = 10"]
    notes = [row["seconds note"] for row in table(old, "--rows=solver", *fewer)]
    assert notes == ["", "on 12 of 24 problems", ""]
    assert "on fewer problems" in plot(old, "--x=solver", *fewer)
    assert "dp note" not in table(old, *BY_SOLVER, *fewer)[0]
    others = ["--aggregate=max", "--where", "(solver = 'dp') = (items = 10) and not is_default"]
    notes = [row["seconds note"] for row in table(old, "--rows=solver", *others)]
    assert sorted(notes) == ["", "on other problems"]


def test_what_a_failed_solve_cost_is_no_measurement(table, old, tmp_path):
    def spoil(cell):
        statuses = {1: "ok", 2: "timeout", 3: "crashed"}
        cell.update(status=statuses[cell["seed"]], peak_rss=1000 * cell["seed"])

    run = rewrite(old, tmp_path / "failed", change=spoil)
    (row,) = table(run, "--rows=group", "--value=peak_rss / 10,solved", "--aggregate=mean")
    assert (float(row["peak_rss / 10"]), float(row["solved"]) <= 1 / 3) == (100, True)
    assert sorted(row["solved note"].split(", ")) == ["24 crashed", "24 timeout"]


def test_samples_give_no_interval_and_marks_count_cells(knapbench, table, new):
    shape = [new, "--from=samples", "--rows=solver", "--where=items = 10 and pages = 'small'"]
    _, dp, _ = table(*shape, "--aggregate=median")
    assert dp["seconds note"] == "6 wrong: over budget" and "seconds low" not in dp
    assert "more samples weighs more" in knapbench("table", *shape, "--aggregate=mean").stdout


def figure_data(knapbench, tmp_path, runs, view):
    views = write_views(tmp_path, view | {"name": "f"})
    knapbench("report", *runs, "--views", views, "--out", tmp_path / "out")
    traces = (tmp_path / "out/figures/f.dat").read_text().split("# series ")[1:]
    return [
        [[float(number) for number in line.split()] for line in trace.splitlines()[1:] if line]
        for trace in traces
    ]


def test_a_profile_is_among_the_series_of_its_panel(knapbench, old, tmp_path):
    where = "solver = 'core' or (run = 'a') = (solver = 'dp')"
    view = {"kind": "profile", "by": "solver", "where": where}
    traces = figure_data(knapbench, tmp_path, [f"a={old}", f"b={old}"], view)
    assert len(traces) == 4
    assert any(trace[1] == pytest.approx([4, 1 / 24]) and trace[-1][1] == 1 for trace in traces)
    some = ["--kind=profile", "--by=solver", "--where=solver != 'dp' or items = 10"]
    done = knapbench("plot", old, *some, "--out", tmp_path / "p.svg")
    assert "not every series tried them: 12 of 24" in done.stderr


def test_a_cumulative_plot_of_gaps_keeps_zeros_and_misses(knapbench, old, tmp_path):
    def miss(cell):
        cell.update(optimum=100, value=100 - 10 * (cell["seed"] - 1))

    run = rewrite(old, tmp_path / "misses", change=miss)
    view = {"kind": "cumulative", "x": "gap", "where": "solver = 'greedy'"}
    (trace,) = figure_data(knapbench, tmp_path, [run], view)
    assert [gap for gap, _ in trace] == pytest.approx([0] * 8 + [0.1] * 8 + [0.2] * 8)


def test_what_cannot_be_done_is_said(knapbench, old, tmp_path):
    shape = [old, "--by=solver", "--where", ONE, "--out", tmp_path / "p.svg"]
    names = ["--order=dq,core", "--rename=Core=a", "--rename=items=n", "--colours=grdy=red"]
    done = knapbench("plot", *shape, "--x=items", *names)
    assert sorted(re.findall("is called '(.*)'", done.stderr)) == ["Core", "dq", "grdy"]
    assert "power" in knapbench("plot", *shape, "--x=instance", "--fit", status=2).stderr
    both = ["--kind=profile", "--x=items", "--y=seconds"]
    assert "one column" in knapbench("plot", *shape, *both, status=2).stderr
    view = {"name": "f", "x": {"column": "items", "most": 15}, "by": "solver", "where": ONE}
    knapbench("report", old, "--views", write_views(tmp_path, view), "--out", tmp_path / "out")
    assert "3 of 6 points" in (tmp_path / "out/report.html").read_text()


def test_a_table_for_a_slide_continues_where_the_slide_ends(knapbench, old, tmp_path):
    shape = [old, "--rows=instance", "--columns=solver", "--out", tmp_path / "t.tex"]
    assert not knapbench("table", *shape).stderr
    assert "[" in (tmp_path / "t.tex").read_text().split("midrule\n")[1].split("\n")[0]
    assert "allowframebreaks" in knapbench("table", *shape, "--size=slide", "--no-intervals").stderr
    text = (tmp_path / "t.tex").read_text()
    assert text.count("continued") >= 1 and not re.search(r"\[\d", text)


def test_the_column_group_needs_no_quotes(table, old):
    where = "group = 'g' and 'group' != group"
    assert table(old, "--rows=group", "--aggregate=count", "--where", where)[0]["seconds"] == "72"


@pytest.mark.parametrize(
    "shape",
    [
        "--x=items",
        "--x=items --kind=points --fit --log=xy",
        "--x=items --kind=bars",
        "--x=items --kind=distribution",
        "--x=seconds --y=instance --kind=bars",
        "--kind=profile",
        "--kind=cumulative",
    ],
)
def test_each_kind_takes_the_users_words(plot, new, shape):
    words = ["--title=50% `of` <it>", "--x-label=Across", "--y-label=Up", "--rename=dp=Table's"]
    texts = plot(new, *shape.split(), "--by=solver", "--where", ONE, *words, "--order=greedy")
    assert {"50% `of` <it>", "Across", "Up"} <= set(texts)
    assert texts.index("greedy") < texts.index("core")
    assert "dp" not in texts and ("Table's" in texts or "cumulative" in shape)


def test_a_line_names_what_else_changes_along_it(knapbench, old, tmp_path):
    line = ["--x=items", "--by=solver", "--out", tmp_path / "a.svg", "--where"]
    assert not knapbench("plot", old, *line, ONE).stderr
    mixed = "pages = 'small' and seed = 1 and (items = 10) = (capacity = 100)"
    assert "also differ in capacity" in knapbench("plot", old, *line, mixed).stderr


def test_many_series_differ_in_grey(plot, old, tmp_path):
    plot(old, "--x=items", "--by=solver,pages,seed", "--where=capacity = 100")
    text = (tmp_path / "p.svg").read_text()
    traces = re.findall(r'<g id="gnuplot_plot_.*?(?=<g id="gnuplot_plot_|\Z)', text, re.DOTALL)
    looks = {
        (tuple(set(re.findall(r"dasharray='(.*?)'", line))), re.findall(r"#gpPt\d+", marks)[-1])
        for line, marks in zip(traces[-36::2], traces[-35::2], strict=True)
    }
    assert len(looks) == 18


def test_a_colour_is_the_users(plot, old, tmp_path):
    plot(old, "--x=items", "--by=solver", "--where", ONE, "--colours=dp=#010203")
    assert "rgb(  1,   2,   3)" in (tmp_path / "p.svg").read_text()
    plot(old, "--x=items", "--by=solver,pages", "--where=capacity = 100", "--colours=dp=#010204")
    assert "rgb(  1,   2,   4)" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize(
    ("size", "pixels"), [("column", [960]), ("slide", [1650, 870]), ("4inx3in", [1200, 900])]
)
def test_a_size_is_kept(knapbench, old, tmp_path, size, pixels):
    shape = ["--x=items", "--by=solver", "--where", ONE]
    knapbench("plot", old, *shape, "--size", size, "--out", tmp_path / "p.png")
    head = (tmp_path / "p.png").read_bytes()
    sides = [int.from_bytes(head[at : at + 4], "big") for at in (16, 20)]
    assert sides[: len(pixels)] == pytest.approx(pixels, abs=1)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("kind", ["{article}", "[twocolumn]{article}", "{beamer}"])
def test_tables_and_figures_compile_anywhere(knapbench, old, new, tmp_path, kind):
    shape = [old, new, "--rows=items", "--columns=run,solver", "--where", ONE]
    words = ["--caption=100% of_it", "--label=tab:mine"]
    knapbench("table", *shape, *words, "--out", tmp_path / "float.tex")
    knapbench("table", *shape, "--bare", "--out", tmp_path / "bare.tex")
    knapbench("plot", old, "--x=items", "--by=solver", "--where", ONE, "--out", tmp_path / "p.pdf")
    assert "{table" not in (tmp_path / "bare.tex").read_text()
    parts = [
        r"\input{float} See \ref{tab:mine}.",
        r"\resizebox{\linewidth}{!}{\input{bare}}",
        r"\includegraphics[width=\linewidth]{p}",
    ]
    frame = "\\begin{{frame}}{}\\end{{frame}}\n" if "beamer" in kind else "{}\n\n"
    body = "".join(frame.format(part) for part in parts)
    (tmp_path / "all.tex").write_text(
        f"\\documentclass{kind}\\usepackage{{graphicx}}\\begin{{document}}\n{body}\\end{{document}}"
    )
    for _ in range(2):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout[-1000:]
    assert b"undefined" not in done.stdout
    assert b"Type 3" not in subprocess.check_output(["pdffonts", tmp_path / "all.pdf"])
    assert b"100% of" in subprocess.check_output(["pdftotext", tmp_path / "all.pdf", "-"])


def write_views(folder, *views):
    (folder / "views.json").write_text(json.dumps({"views": views}))
    return folder / "views.json"


def test_a_views_file_remakes_its_files(knapbench, old, new, tmp_path):
    views = write_views(
        tmp_path,
        {"name": "t", "rows": "items", "columns": "solver", "where": ONE},
        {"name": "n{items}", "each": "items", "x": "solver", "where": ONE, "title": "Mine"},
        {"name": "none", "rows": "items", "where": "0"},
    )
    for run, expected in (old, 1e-5), (new, 3e-5):
        done = knapbench("report", run, "--views", views, "--out", tmp_path / "out")
        assert float(rows(tmp_path / "out/tables/t.csv")[0]["core (s)"]) == pytest.approx(expected)
    assert "'none' has nothing to show" in done.stderr
    assert sorted(path.name for path in tmp_path.glob("out/figures/*.pdf")) == [
        "n10.pdf",
        "n20.pdf",
    ]
    assert "Mine" in (tmp_path / "out/figures/n10.svg").read_text()


@pytest.mark.parametrize(
    ("view", "complaint"),
    [
        ({"name": "a", "row": "items"}, r"views\[1\]: .*'row'.*rows"),
        ({"rows": "items"}, r'views\[1\]: "name" is missing'),
        ({"name": "a", "rows": "itms"}, "the view 'a'.*no such column"),
        ({"name": "../a", "rows": "name"}, "only letters"),
        ({"name": "first", "rows": "name"}, "two views would write tables/first"),
    ],
)
def test_a_bad_view_is_named(knapbench, old, tmp_path, view, complaint):
    views = write_views(tmp_path, {"name": "first", "rows": "name"}, view)
    done = knapbench("report", old, "--views", views, "--out", tmp_path / "out", status=2)
    assert re.search(f"views.json: .*{complaint}", done.stderr), done.stderr
    assert not (tmp_path / "out").exists()


def test_a_copy_of_a_shipped_view_gives_the_same_file(knapbench, old, new, tmp_path):
    knapbench("report", old, new, "--out", tmp_path / "usual")
    shipped = json.loads((ROOT / "plots/knapsacks.json").read_text())
    (summary,) = (view for view in shipped["views"] if view["name"] == "{stem}-summary")
    views = write_views(tmp_path, shipped["defaults"] | summary)
    knapbench("report", old, new, "--views", views, "--out", tmp_path / "copied")
    usual, copied = (
        rows(tmp_path / f"{out}/tables/1-g-summary.csv") for out in ("usual", "copied")
    )
    assert usual == copied and [row["run"] for row in usual] == ["old"] * 3 + ["new"] * 3


@pytest.mark.unsanitized
def test_the_manuals_commands_work(knapbench, tmp_path):
    manual = (ROOT / "docs/views.md").read_text()
    (tmp_path / "results").mkdir()
    for name in ("reference", "latest"):
        (tmp_path / "results" / name).symlink_to(ROOT / "results/reference")
    (tmp_path / "plots").symlink_to(ROOT / "plots")
    (tmp_path / "mine.json").write_text(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1])
    commands = re.findall(r"^knapbench (.*)", manual.replace("\\\n", ""), re.MULTILINE)
    assert len(commands) >= 7
    for command in commands:
        words = shlex.split(command.partition(" > ")[0], comments=True)
        done = knapbench(*words, cwd=tmp_path)
        assert (tmp_path / words[-1]).exists() if "--out" in words else done.stdout.count("\n") > 3
    assert (tmp_path / "paper/figures/growth.pdf").exists()
