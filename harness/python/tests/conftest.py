import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes minutes or needs transformers; ask with -m")


@pytest.fixture(scope="session")
def program():
    """Runs knapbench with this Python behind torch:*, and returns its JSON lines."""

    def run(*arguments):
        command = [os.environ.get("KNAPBENCH", ROOT / "build" / "knapbench"), *arguments]
        environment = {**os.environ, "KNAPBENCH_PYTHON": sys.executable}
        output = subprocess.check_output(list(map(str, command)), env=environment, timeout=120)
        return [json.loads(line) for line in output.splitlines() if line.startswith(b"{")]

    return run


@pytest.fixture(scope="session")
def models():
    paths = sorted((ROOT / "generators" / "models").glob("*.json"))
    assert paths
    return [json.loads(path.read_text()) for path in paths]
