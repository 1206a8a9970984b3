"""The reference run's page, in a real browser."""

import shutil

import pytest
from support import ROOT

pytestmark = [
    pytest.mark.unsanitized,
    pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs chromium-driver"),
]
SHOWN = """
return [...document.querySelectorAll(arguments[0])]
    .filter(each => !each.closest('details:not([open])'))
    .map(each => ({text: each.alt ?? each.textContent, drawn: each.naturalWidth,
                   phone: each.currentSrc != each.src, ...each.getBoundingClientRect().toJSON()}))
"""


@pytest.fixture(scope="module")
def report(knapbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    knapbench("report", ROOT / "results/reference", "--out", folder)
    return folder / "report.html"


def test_it_opens_with_the_verdicts_and_the_papers_tables(browser, report):
    page = browser(report, 1280)
    shown = page.execute_script(SHOWN, "h3, img")
    titles = [each["text"].partition(":")[0].removeprefix("The paper's ") for each in shown]
    assert titles == ["claims", "memory table", "memory figure", "timing table", "speedup figure"]
    assert shown[1]["top"] < 1200
    assert page.execute_script("return document.body.scrollHeight") < 4500


def test_it_fits_a_phone(browser, report):
    page = browser(report, 375)
    verdicts = page.execute_script(SHOWN, "td[data-heading=Verdict]")
    assert len(verdicts) == 15 and all(each["right"] <= 375 for each in verdicts)
    page.execute_script("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.execute_script("return document.documentElement.scrollWidth") <= 375
    pictures = page.execute_script(SHOWN, "img")
    assert len(pictures) > 5 and all(each["drawn"] and each["phone"] for each in pictures)


def test_no_table_has_a_column_of_dashes(browser, report):
    tables = browser(report, 1280).execute_script(
        "return [...document.querySelectorAll('tbody')]"
        ".map(body => [...body.rows].map(row => [...row.cells].map(each => each.textContent)))"
    )
    assert len(tables) > 15
    for table in tables:
        assert all(set(column) - {"-", ""} for column in zip(*table, strict=True)), table[0]
