"""The history's page, in a real browser."""

import random
import shutil

import pytest
from made_up import Store, cell

pytestmark = [
    pytest.mark.unsanitized,
    pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs chromium-driver"),
]
SUBJECT = "Speed up </script><img src=x onerror=alert(1)> & more"
LINK = "https://example.org/solver/commit/"


@pytest.fixture(scope="module")
def site(knapbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    store = Store(knapbench, folder / "store")
    source = random.Random(1)
    for i in range(41):
        levels = {f"dp/problem-{k}": 1 for k in range(30)}
        levels |= {"dp/problem-0": 1.05 if i >= 20 else 1, "dp/problem-1": 1.5 if i >= 30 else 1}
        cells = [cell(name, [[100 * level]]) for name, level in levels.items()]
        cells[0]["status"] = "over-budget" if i >= 38 else "ok"
        ratios = {name: level * source.lognormvariate(0, 0.002) for name, level in levels.items()}
        place = {"link": LINK} | ({"subject": SUBJECT, "tags": "v1.0"} if i == 20 else {})
        store.add(i, cells, reference=0, ratios=ratios, error=0.002, place=place)
    knapbench("history", "page", "--store", store.folder, "--out", folder, cwd=folder)
    return folder / "history.html", store


@pytest.fixture
def page(browser, site):
    opened = browser(site[0], 1200)
    yield opened
    assert opened.get_log("browser") == []


def texts(page, selector):
    return page.execute_script(
        "return [...document.querySelectorAll(arguments[0])].filter(each => each.checkVisibility()).map(each => each.textContent)",
        selector,
    )


def open_chart(page, number):
    from selenium.webdriver.support.wait import WebDriverWait

    page.execute_script(f"document.getElementById('trend-{number}').scrollIntoView()")
    return WebDriverWait(page, 20, 0.05).until(
        lambda _: page.find_element("css selector", f"#trend-{number} .chart > svg")
    )


def test_open_regressions_come_first_and_worst_first(page):
    assert texts(page, "h2") == ["Open regressions", "Overview", "Trends"]
    rows = texts(page, "main > .scroll tbody tr")
    for row, words in zip(rows, ["over-budget", "problem-1", "problem-0time"], strict=True):
        assert words in row


def test_the_filter_chooses_cells_and_their_trends(page):
    page.find_element("id", "filter").send_keys("DP problem-2")
    assert len(texts(page, "#overview tbody tr")) == len(texts(page, ".trend")) == 11
    page.find_element("id", "filter").clear()
    page.find_element("id", "only-open").click()
    assert texts(page, ".trend h3") == ["dp/problem-0", "dp/problem-1"]


def test_a_trend_has_units_dates_tags_and_marks_and_names_its_commits(page, site):
    from selenium.webdriver import ActionChains

    chart = open_chart(page, 1)
    labels = texts(page, "#trend-1 text")
    assert {"100 µs", "2023-11-14", "v1.0"} <= set(labels)
    assert chart.find_element("css selector", ".wrong").get_attribute("d").count("M") == 3
    assert chart.find_element("css selector", ".interval").size["height"] > 0
    ActionChains(page).move_to_element_with_offset(chart, 26, 0).perform()
    assert SUBJECT in texts(page, ".tip")[0] and "[" in texts(page, ".tip")[0]
    assert page.find_element("css selector", ".tip a").get_attribute("href") == LINK + site[1].hash(
        20
    )
    ActionChains(page).click_and_hold().move_by_offset(200, 0).release().perform()
    assert "2023-11-14" not in texts(page, "#trend-1 text")
    assert texts(page, "#all-commits")


def test_only_the_charts_in_view_are_drawn(page):
    open_chart(page, 30)
    assert 0 < len(texts(page, ".chart > svg")) < 10


def test_it_fits_a_phone(browser, site):
    page = browser(site[0], 375)
    open_chart(page, 1)
    assert page.execute_script("return document.documentElement.scrollWidth") <= 375


def test_a_report_takes_the_same_trends(knapbench, browser, site, tmp_path):
    run = site[1].folder / "0.json"
    knapbench("report", run, "--history", site[1].folder, "--out", tmp_path, cwd=tmp_path)
    page = browser(tmp_path / "report.html", 1200)
    assert open_chart(page, 2).is_displayed() and page.get_log("browser") == []
