"""Gradients below budget 1 are those at budget 1, whatever the model draws."""

import json
from unittest import mock

import knapbench
import pytest
import torch
from torch._functorch import config, partitioners
from torch._inductor import config as inductor_config
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

WIDTH = 8


class NoisyGradient(torch.autograd.Function):
    """Draws numbers that only the gradient uses, in both passes."""

    @staticmethod
    def forward(context, x):
        context.save_for_backward(x, torch.rand_like(x) < x)
        return x.clone()

    @staticmethod
    def backward(context, gradient):
        x, mask = context.saved_tensors
        return gradient * mask * torch.randn_like(x).mul(x).sum(0)


def dropout(x):
    return functional.dropout(x, 0.3)


def bernoulli(x):
    return x * torch.bernoulli(x.detach().sigmoid())


def randn_like(x):
    return x * torch.randn_like(x)


def in_place(x):
    return x * torch.empty_like(x).uniform_() + x.sin() * torch.empty_like(x).normal_()


def attention(x):
    heads = x.view(2, 2, -1, WIDTH)
    return functional.scaled_dot_product_attention(heads, heads, heads, None, 0.3).view_as(x)


def rrelu(x):
    return functional.rrelu(x, training=True)


def checkpointed(x):
    return checkpoint(lambda y: dropout(y.sin()).sin(), x, use_reentrant=False)


def branch(x):
    noise = torch.cond(x.sum() > 0, torch.rand_like, torch.randn_like, (x.detach(),))
    return x * noise


COMMON = (dropout, bernoulli, randn_like)
RARE = (in_place, attention, rrelu, checkpointed, branch, NoisyGradient.apply)


def step(layers, budget, backend="aot_eager"):
    """The gradients, and the generator's state, on which those of the next step depend."""

    def model(x, weights):
        for layer, weight in zip(layers, weights, strict=False):
            x = layer(x @ weight)
        return x @ weights[-1]

    torch.compiler.reset()
    torch.manual_seed(0)
    weights = [(torch.randn(WIDTH, WIDTH) / 3).requires_grad_() for _ in range(len(layers) + 1)]
    with config.patch(activation_memory_budget=budget):
        compiled = torch.compile(model, backend=backend, fullgraph=True)
        compiled(torch.randn(64, WIDTH), weights).square().mean().backward()
    return [weight.grad for weight in weights], torch.get_rng_state()


@pytest.mark.filterwarnings("ignore:knapbench cannot meet")
@pytest.mark.parametrize(
    ("layers", "backend", "settings"),
    [
        (COMMON, "aot_eager", [(0, "core", False), (0.1, "greedy", False), (0.6, "dp", False)]),
        (COMMON, "aot_eager", [(0, "core", True), (0.1, "core", True), (0.8, "core", True)]),
        (COMMON, "inductor", [(0, "core", False), (0.3, "core", True)]),
        (RARE, "aot_eager", [(0, "core", True), (0.3, "hirschberg-simd", False)]),
        (RARE, "aot_eager_decomp_partition", [(0, "core", False), (0.3, "core", True)]),
    ],
    ids=["rounded", "exact", "inductor", "rare", "rare-decomposed"],
)
def test_gradients_match_those_at_budget_1(layers, backend, settings):
    with inductor_config.patch({"cpp.vec_isa_ok": False}):
        expected = step(layers, 1, backend)
        for budget, solver, exact in settings:
            with knapbench.use_solver(solver, exact=exact):
                torch.testing.assert_close(step(layers, budget, backend), expected)


def test_capture_lists_the_random_items_and_keeps_the_gradients_right(tmp_path):
    with knapbench.capture(tmp_path) as paths:
        gradients = step(COMMON, 0.1)
    torch.testing.assert_close(gradients, step(COMMON, 1))
    instance = json.loads(paths[0].read_text())
    random = {instance["names"][index] for index in instance["random"]}
    assert random == {"native_dropout", "randn_like"}


def test_a_checkpoint_region_still_recomputes_its_dropout():
    replay = partitioners.functionalize_rng_ops
    with (
        knapbench.use_solver(),
        mock.patch.object(partitioners, "functionalize_rng_ops", wraps=replay) as spy,
    ):
        step([checkpointed], 0.3)
    _, _, backward, _ = spy.call_args.args
    assert "run_with_rng_state" in str(backward.graph)
