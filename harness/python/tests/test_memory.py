"""The default memory limit, on control groups laid out in a folder."""

import os

import knapbench
import pytest
from knapbench import _memory

MB = 10**6
MACHINE = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
V1_UNLIMITED = 2**63 - 4096


@pytest.fixture
def groups(tmp_path, monkeypatch):
    def lay_out(membership, files):
        for name, content in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    monkeypatch.setattr(_memory, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(_memory, "MOUNT", tmp_path)
    _memory._limited_groups.cache_clear()
    yield lay_out
    _memory._limited_groups.cache_clear()


@pytest.mark.parametrize(
    ("membership", "files", "room"),
    [
        ("", {}, MACHINE),
        ("0::/job", {"job/memory.max": "max", "job/memory.current": MB}, MACHINE),
        ("0::/", {"memory.max": 100 * MB, "memory.current": 30 * MB}, 70 * MB),
        (
            "0::/job/step:1",
            {
                "job/step:1/memory.max": 80 * MB,
                "job/step:1/memory.current": 10 * MB,
                "job/memory.max": 100 * MB,
                "job/memory.current": 99 * MB,
                "job/memory.stat": f"anon 1\nactive_file {9 * MB}\ninactive_file {30 * MB}",
            },
            40 * MB,
        ),
        (
            "5:cpu:/other\n4:memory:/job/step\n0::/",
            {
                "memory/other/memory.limit_in_bytes": MB,
                "memory/job/step/memory.limit_in_bytes": V1_UNLIMITED,
                "memory/job/memory.limit_in_bytes": 100 * MB,
                "memory/job/memory.usage_in_bytes": 60 * MB,
                "memory/job/memory.stat": f"inactive_file 1\ntotal_inactive_file {10 * MB}",
            },
            50 * MB,
        ),
        ("4:cpu,memory:/docker/unseen", {"memory/memory.limit_in_bytes": 100 * MB}, 100 * MB),
    ],
)
def test_the_limit_is_half_of_what_the_tightest_group_has_left(groups, membership, files, room):
    groups(membership, files)
    assert _memory.default_limit() == room // 2


@pytest.mark.parametrize("in_use", [99 * MB, 101 * MB])
def test_a_table_that_the_group_cannot_hold_is_refused(groups, in_use):
    groups("0::/", {"memory.max": 100 * MB, "memory.current": in_use})
    instance = [0.3] * 100, [1] * 100, 1
    with pytest.raises(MemoryError):
        knapbench.solve(*instance, solver="dp")
    assert knapbench.solve(*instance, solver="dp", memory_limit=10 * MB)[0] == 3
