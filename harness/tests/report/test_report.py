import base64
import csv
import json
import os
import re
import resource
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import PROGRAM

NAMES = [
    'it\'s "quoted" 100%s_x',
    "`touch ran` $(touch ran)",
    "<script>alert(1)</script> ]]>",
    "=1+1",
    "two\nlines\x1b[2J",
    "模型 \\input{x} & [y] | #z",
]
INSTANCE = {"memory": [0.3, 0.2, 0.2], "runtime": [31, 20, 20], "max_memory": 0.4}
ONCE = {"once": True, "shared_worker": True}
DENSE = ["dp", "hirschberg", "hirschberg-simd"]
TIMED = {"repetitions": 6, "rounds": 1, "solvers": DENSE}
PAPER = {"family": "paper", "items": [10]}
TINY_PAPER = [
    {"name": "memory", "paper_rows": [10, 100], "divisor": 4096, "once": True, "solvers": DENSE},
    {"name": "timing", "paper_rows": "timed", "divisor": 65536, **TIMED},
    {"name": "speedup", **PAPER, "capacities": [100, 1000], "pages": ["small"], **TIMED},
    {
        "name": "greedy-gap",
        **PAPER,
        "capacities": [1000],
        "seeds": 8,
        "solvers": ["greedy"],
        **ONCE,
    },
    {"name": "models", "models": ["resnet50"], "solvers": ["core", "greedy"], **ONCE},
    {"name": "many", **PAPER, "capacities": [99], "seeds": 41, "solvers": ["core"], **ONCE},
]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def paper_run(knapbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    (folder / "tiny.json").write_text(json.dumps({"groups": TINY_PAPER}))
    knapbench("run", folder / "tiny.json", "--out", folder / "run")
    (folder / "run" / "stdout").write_text(knapbench("report", folder / "run").stdout)
    return folder / "run"


@pytest.fixture(scope="module")
def named_run(knapbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("names") / "a folder's `name`"
    folder.mkdir()
    for number, name in enumerate(NAMES):
        (folder / f"{number}.json").write_text(json.dumps({**INSTANCE, "name": name}))
    files = sorted(folder.glob("*.json"))
    knapbench("run", *files, "--solver=core,greedy", "--repetitions=1", "--out", folder / "run")
    knapbench("report", folder / "run")
    return folder / "run"


def edited(run, folder, edit):
    stored = json.loads((run / "results.json").read_text())
    edit(stored)
    (folder / "results.json").write_text(json.dumps(stored))
    return folder


def test_the_page_is_self_contained_and_opens_with_the_claims(paper_run):
    page = Page(paper_run / "report.html")
    assert re.search("<h2.*?>(.*?)<", (paper_run / "report.html").read_text())[1] == "Verdicts"
    assert all(link.startswith(("#", "data:image/svg+xml;base64,")) for link in page.links)
    pictures = [link.split(",")[1] for link in page.links if link.startswith("data:")]
    assert len(pictures) == 7
    for picture in pictures:
        assert ElementTree.fromstring(base64.b64decode(picture)).tag.endswith("svg")
    assert re.search(
        r"\n1a +The old solver runs out.*  reproduced\n",
        (paper_run / "stdout").read_text(),
    )


@pytest.mark.parametrize(
    "name", ["memory", "time", "speedup", "repetitions", "greedy-gap", "models", "1-many"]
)
def test_a_figures_script_runs_alone_beside_its_data(paper_run, tmp_path, name):
    for extension in ("gp", "dat"):
        shutil.copy(paper_run / "figures" / f"{name}.{extension}", tmp_path)
    done = subprocess.run(["gnuplot", f"{name}.gp"], cwd=tmp_path, check=True, capture_output=True)
    assert not re.search(rb"line \d+", done.stderr)
    for extension, start in (("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")):
        assert (tmp_path / f"{name}.{extension}").read_bytes().startswith(start)


def test_the_same_records_give_the_same_page(knapbench, named_run, tmp_path):
    knapbench("report", named_run / "results.json", "--out", tmp_path / "new" / "folder")
    again = (tmp_path / "new" / "folder" / "report.html").read_text()
    assert again == (named_run / "report.html").read_text()
    assert "Verdicts" not in again


def test_names_stay_text(named_run):
    shown = [name.replace("\n", " ").replace("\x1b", "\\x1b") for name in NAMES]
    page = Page(named_run / "report.html")
    assert "script" not in page.tags
    assert set(shown) <= set(page.texts)

    (picture,) = named_run.glob("figures/*.svg")
    drawn = {text.strip() for text in ElementTree.parse(picture).getroot().itertext()}
    assert set(shown) <= drawn
    assert not list(named_run.parent.rglob("ran"))

    with (named_run / "tables" / f"{picture.stem}.csv").open(newline="") as file:
        read = [row["Problem"] for row in csv.DictReader(file)]
    assert read == [*NAMES[:3], "'=1+1", "two\nlines\\x1b[2J", NAMES[5]]

    markdown = (named_run / "tables" / f"{picture.stem}.md").read_text()
    rows = [line for line in markdown.splitlines() if line.startswith("|")]
    assert [len(re.findall(r"(?<!\\)\|", row)) for row in rows] == [6] * (len(NAMES) + 2)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.skipif(not shutil.which("pdffonts"), reason="needs poppler")
@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
@pytest.mark.parametrize("packages", ["", r"\usepackage{booktabs,graphicx}"])
def test_every_table_compiles_in_an_article(paper_run, named_run, tmp_path, columns, packages):
    tables = [*paper_run.glob("tables/*.tex"), *named_run.glob("tables/*.tex")]
    body = "".join(table.read_text() + "\\clearpage\n" for table in tables)
    (tmp_path / "all.tex").write_text(
        f"\\documentclass[{columns}]{{article}}{packages}"
        f"\\begin{{document}}\n{body}\\end{{document}}\n"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-1000:]
    assert not re.findall(rb"Overfull.*|Float too large.*", done.stdout)
    assert b"Type 3" not in subprocess.check_output(["pdffonts", tmp_path / "all.pdf"])
    # A box hides its overflow from LaTeX, so the words themselves are held to the margins.
    words = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "all.pdf", "-"])
    ends = [float(end) for end in re.findall(rb'x(?:Min|Max)="([-\d.]+)"', words)]
    assert 65 < min(ends) < max(ends) < 547


def test_no_table_is_shrunk(paper_run):
    for table in paper_run.glob("tables/*.tex"):
        text = table.read_text()
        assert set(re.findall(r"\\fontsize\{(.*?)\}", text)) == {"8"}
        assert not re.search("resizebox|scriptsize", text)
    assert "\\begin{table*}" in (paper_run / "tables" / "timing-details.tex").read_text()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_a_figures_text_is_legible_in_a_column(paper_run):
    for figure in paper_run.glob("figures/*.pdf"):
        done = subprocess.run(["pdftotext", "-bbox", figure, "-"], capture_output=True, check=True)
        (page,) = ElementTree.fromstring(done.stdout).findall(".//{*}page")
        width, height = float(page.get("width")), float(page.get("height"))
        assert width == pytest.approx(3.2 * 72, abs=1)
        boxes = [
            [float(word.get(key)) for key in ("xMin", "yMin", "xMax", "yMax")] for word in page
        ]
        for number, (left, top, right, bottom) in enumerate(boxes):
            where = figure.name, page[number].text
            assert max(bottom - top, right - left) >= 7, where
            assert 0 <= left < right <= width, where
            assert 0 <= top < bottom <= height, where
            for other in boxes[:number]:
                across = min(right, other[2]) - max(left, other[0])
                assert min(across, min(bottom, other[3]) - max(top, other[1])) < 1.5, where


def test_a_run_without_pytorch_credits_it_with_nothing(paper_run):
    assert "PyTorch's code" not in (paper_run / "tables" / "claims.csv").read_text()


def test_a_choice_changes_what_is_shown_but_no_verdict(knapbench, paper_run, tmp_path):
    choice = ["--solver=hirschberg", "--group=memory", "--width=127mm"]
    assert "whole run" in knapbench("report", paper_run, *choice, "--out", tmp_path).stdout
    tables = tmp_path / "tables"
    assert (tables / "claims.csv").read_text() == (paper_run / "tables" / "claims.csv").read_text()
    assert (tables / "memory.csv").read_text().splitlines()[0].split(",")[3:] == [
        '"hirschberg (bytes)"'
    ]
    assert not (tables / "timing.csv").exists()
    assert int.from_bytes((tmp_path / "figures" / "memory.png").read_bytes()[16:20], "big") == 1500


@pytest.mark.parametrize(
    ("choice", "complaint"),
    [
        ("--solver=dp,pd", "no solver 'pd'; it has dp, hirschberg"),
        ("--group=tming", "no group 'tming'; it has memory"),
        ("--group=memory --solver=greedy", "none of the chosen solvers"),
        ("--width=3.3", "with its unit"),
        ("--width=1in", "from 3in to 12in"),
    ],
)
def test_a_bad_choice_is_refused(knapbench, paper_run, tmp_path, choice, complaint):
    done = knapbench("report", paper_run, *choice.split(), "--out", tmp_path, status=2)
    assert complaint in done.stderr


@pytest.mark.parametrize(
    ("solver", "complaint"), [("greedy", "[0] saves 31, not 40"), ("core", None)]
)
def test_a_finding_is_a_program_that_fails_only_on_the_fault(
    knapbench, named_run, tmp_path, solver, complaint
):
    finding = {"solver": solver, "fault": "suboptimal", "from": NAMES[4], "instance": INSTANCE}
    knapbench("report", edited(named_run, tmp_path, lambda run: run["findings"].append(finding)))
    done = subprocess.run(
        [sys.executable, tmp_path / "findings" / f"1-{solver}-suboptimal.py"],
        env={**os.environ, "PATH": str(Path(PROGRAM).parent)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert complaint in done.stderr if complaint else done.returncode == 0


def test_without_gnuplot_the_rest_is_written_and_old_pictures_go(knapbench, named_run, tmp_path):
    run = shutil.copytree(named_run, tmp_path / "run")
    done = knapbench("report", run, env={"PATH": str(tmp_path)}, status=2)
    assert "gnuplot-nox" in done.stderr
    assert "did not draw" in (run / "report.html").read_text()
    assert {path.suffix for path in (run / "figures").iterdir()} == {".dat", ".gp"}


def test_a_folder_that_cannot_be_written_names_the_way_out(knapbench, named_run, tmp_path):
    (tmp_path / "file").touch()
    done = knapbench("report", named_run, "--out", tmp_path / "file" / "below", status=2)
    assert "file/below: Not a directory" in done.stderr
    assert "--out" in done.stderr


def test_a_full_disk_keeps_the_old_page(knapbench, named_run, tmp_path):
    run = shutil.copytree(named_run, tmp_path / "run")
    done = knapbench(
        "report",
        run,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        status=2,
    )
    assert "too large" in done.stderr
    for name in ("report.html", "results.json"):
        assert (run / name).read_bytes() == (named_run / name).read_bytes()


def test_a_run_that_has_measured_nothing_says_so(knapbench, paper_run, tmp_path):
    def forget(run):
        run["benchmarks"].clear()
        for cell in run["cells"]:
            cell.update(status="skipped", finished_rounds=0, has_answer=False)

    printed = knapbench("report", edited(paper_run, tmp_path, forget)).stdout
    assert "unfinished" in printed
    assert "reproduced" not in printed
