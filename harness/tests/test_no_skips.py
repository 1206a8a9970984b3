"""CI's rule that a skipped test is a failed one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from no_skips import NO_SHARED_INSTANCES


@pytest.mark.parametrize(
    ("strict", "reason", "status"),
    [("", "needs pdflatex", 0), ("1", "needs pdflatex", 1), ("1", NO_SHARED_INSTANCES, 0)],
)
def test_a_skip_fails_only_where_ci_could_have_run_the_test(tmp_path, strict, reason, status):
    (tmp_path / "test_it.py").write_text(f"import pytest\ndef test(): pytest.skip({reason!r})\n")
    env = {**os.environ, "KNAPBENCH_NO_SKIPS": strict, "PYTHONPATH": str(Path(__file__).parent)}
    command = [sys.executable, "-m", "pytest", "-p", "no_skips"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=False)
    assert done.returncode == status
