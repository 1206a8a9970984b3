"""A pytest plugin. Under KNAPBENCH_NO_SKIPS a skip is a failure, since it would hide a fault."""

import os

import pytest

# The one thing that a checkout cannot install.
NO_SHARED_INSTANCES = "the public instances are not beside the checkout"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("KNAPBENCH_NO_SKIPS"):
        reason = report.longrepr[2]
        if NO_SHARED_INSTANCES not in reason:
            report.outcome, report.longrepr = "failed", f"{reason}, and KNAPBENCH_NO_SKIPS is set"
