"""`run FOLDER`: its files, classes and known optima."""

import pytest
from support import answers, cells, rows

ITEMS = [(6, 5), (5, 4), (5, 4)]  # profit and weight; at capacity 8 the best is 10
KPLIB = "3\n8\n" + "".join(f"{profit} {weight}\n" for profit, weight in ITEMS)


def pisinger(z, marks, unit=1):
    lines = [
        f"{i + 1},{p},{w * unit + i * (unit > 1)},{x}"
        for i, ((p, w), x) in enumerate(zip(ITEMS, marks, strict=True))
    ]
    return "\n".join(
        ["block", "n 3", f"c {8 * unit + 3 * (unit > 1)}", f"z {z}", "time 0.00", *lines, "-----\n"]
    )


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def run(knapbench, tmp_path):
    def run(files, *options, status=0):
        lay_out(tmp_path / "set", files)
        out = ["--out", tmp_path / "out", "--set-aside", "--once"]
        done = knapbench("run", tmp_path / "set", *out, *options, status=status)
        return done.stderr if status == 2 else cells(tmp_path / "out")

    return run


def classes(found):
    return [(cell["instance"], cell["problem_class"]) for cell in found.values()]


def test_classes_come_from_subfolders_or_a_pattern(run):
    files = dict.fromkeys(["b/n100/s1.kp", "b/n50/s1.kp", "a/eps_0.1", "top.txt"], KPLIB)
    files |= dict.fromkeys(
        ["README.txt", "a/time.out", ".git/x", "old/results.json"], "no instance"
    )
    assert classes(run(files)) == [
        ("a/eps_0.1", "a"),
        ("b/n50/s1", "b"),
        ("b/n100/s1", "b"),
        ("top", "set"),
    ]
    chosen = run({}, "--match", "kp$|top", "--class", r"(\w)/n(\d+)")
    assert classes(chosen) == [("b/n50/s1", "b 50"), ("b/n100/s1", "b 100"), ("top", "other")]


def test_files_of_one_name_go_by_their_folders_and_find_the_table_beside(run, tmp_path):
    (tmp_path / "optima.csv").write_text("Optimum;Name\r\n10;one\r\n-1;two\r\n;three\r\n")
    found = run({f"{name}/test.in": KPLIB for name in ("one", "two", "three")})
    assert {name: cell.get("known_optimum") for name, cell in found.items()} == {
        "core/one": 10,
        "core/two": None,
        "core/three": None,
    }
    assert "known_optimum" not in run({}, "--budget", "9")["core/one"]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"notes.txt": "hello"}, [], "choose the files with --match"),
        ({}, ["--match", "nothing"], "no instance files that --match takes"),
        ({}, ["--class", "("], "--class takes a regular expression"),
        ({"optima.csv": "a,b\n1,2\n"}, [], "needs the columns 'name' and 'optimum'"),
        ({"optima.csv": "name,z\ns,1,200\n"}, [], "line 2: the row is longer"),
        ({"optima.csv": "name;z\ns;1.200\n"}, [], "line 2: the optimum '1.200' is not a plain"),
        ({"optima.csv": "name,z\ns,1.2E+11\n"}, [], "may have been rounded"),
        ({"optima.csv": "name,z\ns,1\ns,2\n"}, [], "line 3: 's' has another optimum in line 2"),
        ({"optima.csv": "name,z\ns,10\n", "b/s.kp": KPLIB, "t": KPLIB}, [], "'s' is in both"),
        ({"optima.csv": "name,z\nblock,9\n", "p": pisinger(10, "011")}, [], "is 9 here, and 10 in"),
    ],
)
def test_what_is_unclear_is_refused(run, files, options, message):
    assert message in run({"a/s.kp": KPLIB, **files}, *options, status=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (pisinger(9, "100"), "the known optimum, 9, is wrong: this set fits and is worth 10"),
        (pisinger(11, "011"), "11, is wrong: core and hirschberg-simd agree"),
        (pisinger(16, "111"), "16, is wrong: core and hirschberg-simd agree"),
        (pisinger(11, "011", 10**12), "No such set has been seen"),
    ],
)
def test_an_answer_that_contradicts_the_file_is_not_ok(run, text, message):
    [cell] = run({"p.csv": text}, status=1).values()
    assert (cell["status"], cell["optimum"]) == ("disputed", 10)
    assert message in cell["message"]


def test_a_known_optimum_confirms_what_no_second_solver_can(knapbench, tmp_path):
    lay_out(tmp_path, {"p": pisinger(10, "011", 10**12)})
    [answer] = answers(knapbench("solve", tmp_path / "p", "--json"))
    assert (answer["status"], answer["confirmation"]) == ("ok", "known optimum")


@pytest.mark.usefixtures("own_python")
def test_a_solver_below_the_files_own_set_is_wrong_and_a_heuristic_is_not(run, knapbench, tmp_path):
    (tmp_path / "s.py").write_text("def solve(m, r, b):\n    return 0, [], [0, 1, 2]\n")
    [cell] = run({"p.csv": pisinger(10, "011")}, "--solver", f"py:{tmp_path}/s.py:solve").values()
    assert cell["status"] == "suboptimal"
    assert "the solver is wrong: it gives 0, and the file's own set" in cell["message"]
    knapbench("report", tmp_path / "out")
    [row] = rows(tmp_path / "out/tables/1-set-answers.csv")
    assert [row[key] for key in ("Value", "Optimum", "Known optimum")] == ["0", "10", "10"]
    assert (
        run({"p.csv": pisinger(10, "011")}, "--solver", "greedy")["greedy/block"]["status"] == "ok"
    )


def test_another_tools_results_do_not_hide_a_folder(run):
    found = run({"a/one.kp": KPLIB, "b/two.kp": KPLIB, "b/results.json": '{"score": 1}'})
    assert list(found) == ["core/a/one", "core/b/two"]


@pytest.mark.parametrize("out", ["set", "set/out"])
def test_a_run_inside_its_own_folder_resumes(knapbench, tmp_path, out):
    lay_out(tmp_path / "set", {"one.kp": KPLIB})
    arguments = ["run", tmp_path / "set", "--once", "--out", tmp_path / out]
    knapbench(*arguments)
    knapbench("report", tmp_path / out)
    assert "1 cells, 1 of them done already" in knapbench(*arguments).stderr


def test_a_known_optimum_is_checked_or_not_counted(knapbench, tmp_path):
    files = {"x.dat": KPLIB, "y.txt": "2 10\n5.5 6\n7 5\n", "optima.csv": "name,opt\nx,99\ny,99\n"}
    arguments = ["run", lay_out(tmp_path / "set", files), "--once", "--out", tmp_path / "out"]
    said = knapbench(*arguments, status=1).stderr
    assert "1 with a known optimum" in said and "1 stated optima are not checked" in said
    assert [cell["status"] for cell in cells(tmp_path / "out").values()] == ["disputed", "ok"]
