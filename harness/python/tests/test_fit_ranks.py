"""`fit` in two processes, with gloo on loopback."""

import copy
import os
from datetime import timedelta

import knapbench
import pytest
import torch
from loops import EAGER, Model, gradients, peak, step, tokens
from torch import distributed
from torch.distributed.fsdp import fully_shard
from torch.nn.parallel import DistributedDataParallel

LENGTHS = (128, 48)


def replicated(model):
    distributed._DEFAULT_FIRST_BUCKET_BYTES = 50_000  # so that a small model is split too
    return torch.compile(DistributedDataParallel(model, bucket_cap_mb=0.1), backend=EAGER)


def sharded(model):
    mesh = distributed.device_mesh.init_device_mesh("cpu", (2,))
    for block in model.blocks:
        block.compile(backend=EAGER)
        fully_shard(block, mesh=mesh)
    return fully_shard(model, mesh=mesh)


def counting_runs(model):
    runs = []
    for block in model.blocks:
        block.register_forward_pre_hook(lambda *_: runs.append(1))
    return runs


def train(rank, folder):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    distributed.init_process_group(
        "gloo", f"file://{folder}/store", timedelta(seconds=120), world_size=2, rank=rank
    )
    plain, batch = Model(), tokens(LENGTHS[rank])
    limit = int(0.6 * peak(plain, plain, tokens()))
    step(plain, plain, batch)
    expected = [each / 2 for each in gradients(plain)]
    for each in expected:
        distributed.all_reduce(each)

    for wrap in (replicated, sharded):
        model = copy.deepcopy(plain)
        call = wrap(model)
        with knapbench.fit(limit) as block:
            for _ in range(5):
                step(model, call, batch)
        assert (0.7 * limit if rank == 0 else 0) < block.peak <= limit, wrap
        torch.testing.assert_close(gradients(model), expected)

    model = copy.deepcopy(plain)
    runs, call = counting_runs(model), DistributedDataParallel(model)
    with knapbench.fit(limit):
        for _ in range(5):
            runs.clear()
            step(model, call, batch)
        both = [None, None]
        distributed.all_gather_object(both, len(runs))
        assert 6 < both[0] == both[1] < 12
        with pytest.raises(knapbench.PeakLimitError) as raised:
            step(model, call, tokens(1024) if rank else batch)
        assert ("another rank" in str(raised.value)) == (rank == 0)
    distributed.destroy_process_group()


def test_ranks_with_different_batches_agree(tmp_path):
    torch.multiprocessing.spawn(train, (tmp_path,), nprocs=2)
