import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from no_skips import pytest_runtest_makereport  # noqa: F401 - pytest finds it here
from support import SMALL, scripted, wait_until

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("KNAPBENCH", str(ROOT / "build" / "knapbench"))


def pytest_configure(config):
    config.addinivalue_line("markers", "unsanitized: needs jemalloc or Valgrind, or is too long")


def pytest_collection_modifyitems(session, items):
    """A sanitizer brings its own allocator, and Valgrind cannot run it."""
    if items and b"__asan_init" in Path(PROGRAM).read_bytes():
        items[:] = [item for item in items if not item.get_closest_marker("unsanitized")]
        session.has_none_to_sanitize = not items


def pytest_sessionfinish(session, exitstatus):
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and getattr(
        session, "has_none_to_sanitize", False
    ):
        session.exitstatus = pytest.ExitCode.OK


@pytest.fixture(scope="session")
def knapbench():
    """Runs the program, checks its exit status and returns the finished process."""

    def run(*arguments, status=0, env=None, **options):
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            capture_output=True,
            check=False,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            timeout=300,
            **options,
        )
        assert done.returncode in (status if isinstance(status, tuple) else [status]), done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def browser():
    """Opens a file in a window of a given width."""
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    for option in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(option)
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:

        def open_at(file, width):
            screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
            driver.get(file.as_uri())
            return driver

        yield open_at


@pytest.fixture
def own_python(monkeypatch):
    """For Python solvers: `python3` may be a wrapper that is slow to start."""
    monkeypatch.setenv("KNAPBENCH_PYTHON", sys.executable)


@pytest.fixture
def stalled(tmp_path):
    """A run whose outside solver has stalled in its third round, and that solver's processes."""
    options = ["--solver", "core,outside", "--repetitions", "8", "--rounds", "4"]
    options += [*scripted("stall", tmp_path / "log"), "--out", str(tmp_path / "out")]
    arguments = ["run", str(SMALL), *options]
    with subprocess.Popen([PROGRAM, *arguments], stderr=subprocess.PIPE, text=True) as process:
        wait_until((tmp_path / "log.pids").exists)
        yield process, arguments, [int(pid) for pid in (tmp_path / "log.pids").read_text().split()]
        process.kill()
