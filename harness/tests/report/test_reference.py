"""The stored reference run, against the README and against false figures."""

import gzip
import json
import re
import shutil
import subprocess

import pytest
from support import ROOT, rows

pytestmark = pytest.mark.unsanitized
REFERENCE = ROOT / "results" / "reference"


@pytest.fixture
def verdicts(knapbench, tmp_path):
    def judge(figures):
        context, rest = gzip.decompress((REFERENCE / "results.json.gz").read_bytes()).split(
            b',\n"cells": [', 1
        )
        context = json.loads(context + b"}")
        for claim in context["context"]["paper"]["claims"]:
            claim |= figures.get(claim["id"], {})
        text = json.dumps(context).encode()[:-1] + b',\n"cells": [' + rest
        (tmp_path / "results.json").write_bytes(text)
        knapbench("report", tmp_path, "--group", "full-size")
        return {row["No."]: row["Verdict"] for row in rows(tmp_path / "tables" / "claims.csv")}

    return judge


def test_the_readme_gives_its_verdicts(verdicts):
    lines = re.findall(
        r"^\| (\d[a-d]?) \|.*\| ([a-z ]+) \|$", (ROOT / "README.md").read_text(), re.MULTILINE
    )
    assert dict(lines) == verdicts({})


@pytest.mark.parametrize(("low", "gap"), [(0.32, 0.01), (0.80, 0.17)])
def test_false_figures_are_not_reproduced(verdicts, low, gap):
    found = verdicts(
        {
            "1": {"bytes": 30.4e9},
            "2": {"bytes": 15e9},
            "3": {"bytes": 5.84e9},
            "4": {"low": low, "high": low + 0.03},
            "6": {"gap": gap},
            "7": {"factor": 1e6},
        }
    )
    about_them = [found[line] for line in ("1a", "1b", "2", "3b", "4c", "4d", "6", "7b")]
    assert set(about_them) <= {"differs here", "not testable"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_verdicts_take_half_a_page(knapbench, tmp_path):
    knapbench("report", REFERENCE, "--group", "full-size", "--out", tmp_path)
    (tmp_path / "a.tex").write_text(
        r"\documentclass[twocolumn]{article}\pagestyle{empty}"
        r"\begin{document}\input{tables/what-holds}\end{document}"
    )
    subprocess.run(["pdflatex", "a.tex"], cwd=tmp_path, check=True, capture_output=True)
    words = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "a.pdf", "-"])
    ends = [float(end) for end in re.findall(rb'y(?:Min|Max)="([-\d.]+)"', words)]
    assert words.count(b"<page") == 1 and 150 < max(ends) - min(ends) < 11 * 72 / 2
