"""Writes the graphs in this folder. It needs PyTorch, Hugging Face's transformers and knapbench.

Usage, from the root: PYTHONPATH=harness/pytorch python generators/graphs/capture.py [NAME...]

The models are built and run on tensors that have no memory, so the largest fits any machine.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import knapbench
import step_models
import torch
import transformers
from torch._subclasses.fake_tensor import FakeTensorMode

FOLDER = Path(__file__).resolve().parent


def llama3(layers: int, width: int, hidden: int, heads: int) -> step_models.Built:
    """Meta's published sizes, in bfloat16, on one sequence of 8,192 tokens."""
    config = transformers.LlamaConfig(
        vocab_size=128256,
        hidden_size=width,
        intermediate_size=hidden,
        num_hidden_layers=layers,
        num_attention_heads=heads,
        num_key_value_heads=8,
        max_position_embeddings=8192,
        dtype=torch.bfloat16,
    )
    tokens = tuple(torch.zeros(1, 8192, dtype=torch.long) for _ in range(2))
    return step_models.CausalModel(config), tokens


def from_suite(name: str, layers: int | None = None) -> Callable[[], step_models.Built]:
    return partial(step_models.build, name, step_models.Settings(layers))


# Each one's model, and whether it is for Inductor's fused kernels.
GRAPHS: dict[str, tuple[Callable[[], step_models.Built], bool]] = {
    "llama3-70b": (partial(llama3, 80, 8192, 28672, 64), True),
    "llama3-8b": (partial(llama3, 32, 4096, 14336, 32), True),
    "hf-llama-eager": (from_suite("hf-llama"), False),
    "hf-gpt2": (from_suite("hf-gpt2"), True),
    "resnet": (from_suite("resnet"), True),
    "small-llama": (from_suite("llama", 2), True),
    "small-gpt2": (from_suite("hf-gpt2", 1), True),
    "small-resnet": (from_suite("resnet", 2), True),
    "small-resnet-eager": (from_suite("resnet", 2), False),
}


def write(name: str) -> None:
    build, fused = GRAPHS[name]
    torch.compiler.reset()
    backend = "aot_eager_decomp_partition" if fused else "aot_eager"
    with (
        tempfile.TemporaryDirectory() as scratch,
        FakeTensorMode(allow_non_fake_inputs=True),
        knapbench.capture(scratch, name, graphs=True, fused=fused) as files,
    ):
        model, batch = build()
        torch.compile(model, backend=backend, fullgraph=True)(*batch)
        text = files[0].read_text().replace(json.dumps(files[0].stem), json.dumps(name), 1)
    (FOLDER / f"{name}.json").write_text(text)


if __name__ == "__main__":
    for each in sys.argv[1:] or GRAPHS:
        write(each)
