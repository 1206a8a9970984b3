"""`track`, and `ab` and `history add` with a project file. Most projects here have a solver that
states its time, so that no test depends on the machine's noise."""

import json
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest
from conftest import PROGRAM
from test_ab import UNTIMED, git

pytestmark = pytest.mark.usefixtures("own_python")
REAL_PROJECT = Path(__file__).parents[1] / "data" / "project"
SOLVER = """
while read -r request; do
    case $request in
    *weights*) echo '{"status": "ok"}' ;;
    *) echo '{"status": "ok", "saved": SAVED, "seconds": TIMEe-7}' ;;
    esac
done
"""
SUITE = {"groups": [{"name": "g", "files": ["problem.json"], "once": True}]}


class Project:
    def __init__(self, knapbench, folder):
        self.knapbench, self.folder = knapbench, folder
        self.hashes = []
        folder.mkdir()
        git(folder, "init", "-qb", "main")
        self.write(".gitignore", "results\n")
        self.write("problem.json", '{"memory": [0.3, 0.4], "runtime": [5, 6], "max_memory": 0.5}')
        self.write("bench.json", json.dumps(SUITE))
        self.describe()

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def describe(self, **keys):
        usual = {"build": "cp source solver", "solvers": {"dp": "sh solver"}, "suite": "bench.json"}
        self.write("knapbench.json", json.dumps(usual | {"versions": "echo $MACHINE"} | keys))

    def edit(self, time=100, saved="[1]"):
        (self.folder / "source").unlink(missing_ok=True)
        if time:
            self.write("source", SOLVER.replace("TIME", str(time)).replace("SAVED", saved))

    def commit(self, *times, **faults):
        """A time of None does not build."""
        for time in times:
            self.edit(time, **faults)
            git(self.folder, "add", ".")
            git(self.folder, "commit", "-qm", f"c{len(self.hashes)}", "--allow-empty")
            self.hashes.append(git(self.folder, "rev-parse", "HEAD").strip())

    def run(self, *arguments, **options):
        return self.knapbench(*arguments, cwd=self.folder, **options)

    def history(self):
        return json.loads(self.run("history", "--json").stdout)

    def measured(self):
        return {
            self.hashes.index(run["commit"]) for run in self.history()["runs"] if not run["unbuilt"]
        }

    def steps(self):
        index = self.hashes.index
        return [
            (step["signal"], index(step["last_before"]), index(step["first_after"]))
            for step in self.history()["steps"]
        ]


@pytest.fixture
def project(knapbench, tmp_path):
    return Project(knapbench, tmp_path / "a project")


def test_it_finds_the_changes_and_leaves_the_working_tree_alone(project, tmp_path):
    project.commit(None, 100, 100, 100, None, 100, 102, 102)
    project.commit(102, saved="[0, 1]")
    project.commit(102)
    project.edit(999)
    before = {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}
    (tmp_path / "scratch").mkdir()
    hook = {
        "GIT_INDEX_FILE": str(project.folder / ".git/index"),
        "TMPDIR": str(tmp_path / "scratch"),
    }
    done = project.run("track", env=hook)
    assert "+2.0%" in done.stdout and "c4: does not build" in done.stderr
    assert project.steps() == [("seconds", 5, 6), ("status", 7, 8), ("status", 8, 9)]
    assert [run["subject"] for run in project.history()["runs"] if run["unbuilt"]] == ["c0", "c4"]
    assert {path: path.read_bytes() for path in before} == before
    assert git(project.folder, "status", "--short", "--ignored") == " M source\n!! results/\n"
    assert not list((tmp_path / "scratch").iterdir())
    assert "nothing new" in project.run("track").stderr


def runs_by_commit(project):
    return Counter(project.hashes.index(run["commit"]) for run in project.history()["runs"])


@pytest.mark.unsanitized
@pytest.mark.parametrize(("doubtful", "runs"), [(1000, 2), (1015, 5)])
def test_a_commit_between_two_levels_is_measured_until_it_is_placed(project, doubtful, runs):
    """The commits scatter, or the one between would be a sure level of its own."""
    project.commit(1000, 1004, 996, 1003, doubtful, 1027, 1034, 1026, 1033)
    project.run("track")
    assert len(project.steps()) == 1
    assert runs_by_commit(project)[4] == runs


@pytest.mark.unsanitized
@pytest.mark.parametrize(("echo", "is_rerun"), [(1000, False), (1007, True)])
def test_a_step_in_one_cell_calls_for_another_look_at_a_faint_one(project, echo, is_rerun):
    project.describe(solvers={"dp": "sh solver", "other": "sh other"})
    for time, other in [(1000, 1000)] * 4 + [(1100, echo)] * 4:
        project.write("other", SOLVER.replace("TIME", str(other)).replace("SAVED", "[1]"))
        project.commit(time)
    project.run("track")
    assert project.steps() == [("seconds", 3, 4)]
    assert (runs_by_commit(project)[4] > 1) == is_rerun


@pytest.mark.unsanitized
def test_a_long_range_is_sampled_and_narrowed(project):
    project.commit(*[100] * 23, None, *[110] * 18, *[90] * 19)
    project.run("track", f"{project.hashes[0]}..HEAD", "--samples", 6)
    assert project.steps() == [("seconds", 22, 24), ("seconds", 41, 42)]
    assert len(project.measured()) < 18


@pytest.mark.unsanitized
def test_each_job_does_what_is_new_and_the_chain_holds_across_machines(project):
    project.commit(100, 100)
    for machine, times in zip("ABBA", [[100], [100, 105], [105], [400, 400, 440]], strict=True):
        project.commit(*times)
        project.run("track", env={"MACHINE": machine})
    assert project.steps() == [("seconds", 3, 4), ("seconds", 5, 6), ("seconds", 7, 8)]
    assert project.history()["runs"][-1]["reference"] == project.hashes[6]
    assert [each["change"] for each in project.history()["environments"]] == ["compiler: A and B"]


def test_shards_join_where_they_meet_even_if_that_commit_does_not_build(project):
    project.commit(100, 100, 100, None, 110, 110, 110)
    for shard in "2", "1":
        arguments = [
            f"{project.hashes[0]}..HEAD",
            "--shard",
            f"{shard}/2",
            "--store",
            f"results/{shard}",
        ]
        project.run("track", *arguments, env={"MACHINE": shard})
        shutil.copytree(
            project.folder / "results" / shard,
            project.folder / "results/history",
            dirs_exist_ok=True,
        )
    assert project.steps() == [("seconds", 2, 4)]


@pytest.mark.unsanitized
def test_it_resumes_after_an_interrupt_and_blames_no_commit_for_it(project, tmp_path):
    project.commit(100, 100, 100, 100)
    stall = tmp_path / "stall"
    project.describe(
        build=f"if [ -e {stall} ] && git log -1 | grep -q ' c2$'; then rm {stall}; "
        "kill -INT $PPID; exit 1; fi; cp source solver"
    )
    stall.touch()
    assert "resumes" in project.run("track", status=-signal.SIGINT).stderr
    assert len(project.history()["runs"]) == 2
    project.run("track")
    assert project.measured() == {0, 1, 2, 3} and len(project.history()["runs"]) == 4


@pytest.mark.unsanitized
def test_a_solver_that_is_added_later_gets_its_own_reference(project):
    project.commit(100, 100)
    project.write("run", "#!/bin/sh\nexec sh solver")
    (project.folder / "run").chmod(0o755)
    project.describe(solvers={"old": "sh solver", "late": "./run"})
    project.commit(100, 100, 110)
    project.run("track")
    assert project.steps() == [("seconds", 3, 4)] * 2
    (project.folder / "run").unlink()
    assert "does not build the solver late" in project.run("ab", status=125).stderr


@pytest.mark.unsanitized
def test_a_force_push_starts_from_the_last_commit_that_is_left(project):
    project.commit(100, 100, 100, 150, 150)
    project.run("track")
    git(project.folder, "reset", "-q", "--hard", "HEAD~2")
    project.commit(100, 100)
    project.run("track")
    [step] = project.history()["steps"]
    assert step["standing"] == "on another branch"
    project.run("history", "--strict")


@pytest.mark.unsanitized
def test_a_regression_stands_as_it_does_at_head(project):
    project.commit(100, 100, 120, 120)
    git(project.folder, "checkout", "-qb", "mend")
    project.commit(100, 100)
    project.run("track")
    (project.folder / "below").mkdir()
    for commit, status in [(5, 0), (3, 1), (1, 0)]:
        git(project.folder, "checkout", "-q", project.hashes[commit])
        project.knapbench("history", "--strict", status=status, cwd=project.folder / "below")


@pytest.mark.unsanitized
def test_a_commit_that_crashed_is_no_reference_on_the_next_machine(project):
    project.commit(100, 100)
    project.commit(100, saved="nonsense")
    project.run("track")
    project.commit(150, 150)
    project.run("track", env={"MACHINE": "B"})
    assert ("seconds", 1, 3) in project.steps()


def test_commits_from_before_a_move_are_built_as_their_own_file_says(project):
    project.commit(100, 100)
    project.run("track")
    project.describe(build="mkdir moved && cp new moved/solver", solvers={"dp": "sh moved/solver"})
    project.write("new", SOLVER.replace("TIME", "150").replace("SAVED", "[1]"))
    project.commit(None)
    project.run("track")
    assert project.steps() == [("seconds", 1, 2)]
    assert "its own is used" in project.run("ab", "HEAD^", "HEAD", status=1).stderr


@pytest.mark.unsanitized
def test_what_was_not_measured_is_named_and_not_taken_for_done(project):
    project.commit(100, 100, 150, 150)
    project.describe(solvers={"dp": "sh slover"})
    assert "slover" in project.run("track", status=2).stderr
    project.describe()
    assert project.run("track", "HEAD~3..HEAD~2") and project.measured() >= {0, 1}
    assert "No times were compared" in project.run("track", "HEAD^!").stderr
    assert "No times were compared" not in project.run("track", "HEAD~2..HEAD^").stderr
    assert project.steps() == [("seconds", 1, 2)]
    project.commit(100, 100, None)
    project.run("track")
    assert "does not build" in project.run("history", "--strict", status=1).stderr


def test_a_commit_of_a_merged_branch_can_be_accepted(project):
    project.commit(100, 100)
    git(project.folder, "checkout", "-qb", "topic")
    project.commit(120)
    git(project.folder, "checkout", "-q", "main")
    git(project.folder, "merge", "-q", "--no-ff", "-m", "merge", "topic")
    project.run("track")
    project.describe(accepted=[{"commit": project.hashes[1][:6], "reason": "r"}])
    assert "no regression" in project.run("history", "--strict", status=1).stderr
    project.describe(accepted=[{"commit": project.hashes[2][:6], "reason": "r"}])
    assert "accepted: r" in project.run("history", "--strict").stdout


@pytest.mark.unsanitized
def test_a_shallow_clone_with_a_submodule(project, tmp_path):
    inner = Project(project.knapbench, tmp_path / "inner")
    inner.commit(100, 120)
    allow = ["-c", "protocol.file.allow=always"]
    git(project.folder, *allow, "submodule", "add", "-q", inner.folder, "inner")
    project.describe(build="cp inner/source solver")
    for commit in 0, 0, 0, 1:
        git(project.folder / "inner", "checkout", "-q", inner.hashes[commit])
        project.commit(None)
    origin, project.folder = project.folder, tmp_path / "clone"
    git(
        tmp_path,
        *allow,
        "clone",
        "-q",
        "--depth=3",
        "--recurse-submodules",
        origin.as_uri(),
        "clone",
    )
    project.run("track")
    assert project.steps() == [("seconds", 2, 3)]


@pytest.mark.parametrize(
    ("keys", "arguments", "message"),
    [
        ({"build": "echo planted; false"}, [], "planted"),
        ({"solvers": {"a": "./missing"}}, [], "there is no program './missing'"),
        ({"solvers": {"a": "py:json:dumps"}}, [], "nothing from the commit's checkout"),
        ({"solvers": {"a": 3}}, [], "knapbench.json: \"solvers\": 'a'"),
        ({"solvers": {}}, [], '"solvers" or "worker"'),
        ({"biuld": "make"}, [], "build"),
        ({"suite": "none.json"}, [], "none.json"),
        ({"link": "javascript:x"}, [], "https://"),
        ({}, ["HEAD..HEAD^"], "the older one comes first"),
        ({}, ["v9..HEAD"], "v9"),
    ],
)
def test_a_mistake_is_named_and_stores_nothing(project, keys, arguments, message):
    project.describe(**keys)
    project.commit(100, 100)
    assert message in project.run("track", *arguments, status=2).stderr
    assert not list(project.folder.glob("results/history/*"))


def test_ab_takes_uncommitted_work(project):
    project.commit(100)
    project.run("ab")
    project.edit(105)
    assert "+5.0%" in project.run("ab", status=1).stdout
    assert "write ." in project.run("ab", "HEAD", PROGRAM, status=2).stderr


def test_history_add_files_a_run_under_the_solvers_commit(project, tmp_path):
    project.commit(100)
    own = ["--external", "mine=sh source", "--solver", "mine"]
    project.run("run", "bench.json", *own, "--out", "results/clean")
    project.run("run", "bench.json", "--solver", "core", "--out", "results/other")
    project.edit(110)
    project.run("run", "bench.json", *own, "--out", "results/dirty")
    project.commit(110)
    project.run("history", "add", "results/clean")
    assert project.measured() == {0}
    assert "uncommitted" in project.run("history", "add", "results/dirty", status=2).stderr
    assert "--commit" in project.run("history", "add", "results/other", status=2).stderr
    project.run("history", "add")
    assert project.steps() == [("seconds", 0, 1)]


@pytest.mark.unsanitized
def test_real_solvers_in_c_and_python(project):
    shutil.copytree(REAL_PROJECT, project.folder, dirs_exist_ok=True)
    project.commit(None, None)
    project.run("track", "--seconds", "0.01", *UNTIMED)
    [newest] = project.folder.glob(f"results/history/{project.hashes[1][:12]}*")
    stored = json.loads(newest.read_text())
    assert [(cell["solver"], cell["status"]) for cell in stored["cells"]] == [
        ("c", "ok"),
        ("py", "ok"),
    ]
    assert len(stored["context"]["history"]["ratios"]) == 2
