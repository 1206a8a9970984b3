"""Trains Hugging Face's Llama under a limit on the process's memory, as `ulimit -d` sets one.

It is tried at each of PyTorch's budgets and under knapbench.fit, each time in a fresh process. The
exit status is 0 if every budget is refused memory and fit is not, and otherwise 1.
"""

import argparse
import multiprocessing
import os
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

BUDGETS = (1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0)
STEPS = 3
REFUSAL = "can't allocate memory"


def train(options: argparse.Namespace, budget: float | None) -> list[float] | None:
    """The loss at each step, or None if PyTorch is refused memory. With no budget, fit plans."""
    resource.setrlimit(resource.RLIMIT_DATA, (options.process_mb * 10**6,) * 2)
    import knapbench
    import step_models
    import torch
    from torch._functorch import config

    torch.set_num_threads(1)
    model, batch = step_models.build("hf-llama", step_models.Settings(batch=options.batch))
    optimizer = torch.optim.AdamW(model.parameters())
    compiled = torch.compile(model, backend=options.backend, fullgraph=True)
    losses = []
    try:
        with (
            knapbench.fit(options.peak)
            if budget is None
            else config.patch(activation_memory_budget=budget)
        ):
            for _ in range(STEPS):
                loss = compiled(*batch)
                loss.backward()
                optimizer.step()
                optimizer.zero_grad()
                losses.append(loss.item())
    except RuntimeError as error:
        if REFUSAL not in str(error):
            raise
        return None
    return losses


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--process-mb", type=int, default=1600, help="the process's limit")
    parser.add_argument("--peak", default="800MB", help="the limit that fit is given")
    parser.add_argument("--batch", type=int, default=128, help="sequences of 256 tokens")
    parser.add_argument("--backend", default="inductor", help="of torch.compile")
    options = parser.parse_args()
    # Otherwise glibc keeps tensors of up to 32 MiB in its heap, and chance decides what holes cost.
    os.environ["MALLOC_MMAP_THRESHOLD_"] = "1000000"
    ways = (None, *BUDGETS)
    trained = []
    spawning = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(2, spawning, max_tasks_per_child=1) as pool:
        for budget, losses in zip(ways, pool.map(partial(train, options), ways), strict=True):
            name = f"fit({options.peak})" if budget is None else f"budget {budget}"
            shown = ", ".join(f"{loss:.3f}" for loss in losses or ())
            outcome = f"trains, with losses {shown}" if losses else "refused memory"
            print(f"{name}: {outcome}", flush=True)
            trained += [budget] if losses else []
    return 0 if trained == [None] else 1


if __name__ == "__main__":
    sys.exit(main())
