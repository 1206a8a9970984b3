"""The loss in parts gives eager mode's loss and gradients, without ever holding all the logits."""

import copy

import knapbench
import pytest
import torch
from loops import EAGER, Model, gradients, peak, step, tokens
from torch.nn import functional

WORDS = 2000


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def padded(x):
    return x.masked_fill(x % 5 == 0, -100)


def entropy(logits, target, **options):
    return functional.cross_entropy(logits.reshape(-1, WORDS), target.flatten(), **options)


LOSSES = {
    "padded": lambda z, x: entropy(z.float(), padded(x)),
    "shifted": lambda z, x: entropy(z[..., :-1, :].contiguous(), x[..., 1:], reduction="sum") / 99,
    "smoothed": lambda z, x: entropy(z, x, label_smoothing=0.2, ignore_index=7),
    "nothing counts": lambda z, x: entropy(z, x * 0 - 100),
}


def masked(z, x):
    z[..., 100:] = -1e4
    return entropy(z, x)


OTHER_LOSSES = {
    "masked in place": masked,
    "weighted": lambda z, x: entropy(z, x, weight=torch.linspace(1, 2, WORDS)),
    "two uses": lambda z, x: entropy(z, x) + z.logsumexp(-1).mean(),
    "other classes": lambda z, x: entropy(z.flip(-1), x),
}


def compare(call, backend=EAGER, finish=lambda result: result, **tolerance):
    """The peak, over the size of the logits."""
    model, batch = Model(layers=1, words=WORDS), tokens()
    plain = copy.deepcopy(model)
    compiled = torch.compile(lambda x: call(model, x), backend=backend)
    losses = []

    def noted(result):
        loss = finish(result)
        losses.append(loss.detach())
        return loss

    step(plain, lambda x: noted(call(plain, x)), batch)
    with torch._inductor.config.patch(fallback_random=True), knapbench.fit("min"):
        step(model, lambda x: noted(compiled(x)), batch)
        found = peak(model, lambda x: finish(compiled(x)), batch)
    torch.testing.assert_close(*losses, equal_nan=True, **tolerance)
    torch.testing.assert_close(gradients(model), gradients(plain), **tolerance)
    return found / (4 * WORDS * batch.numel())


@pytest.mark.parametrize("name", [*LOSSES, *OTHER_LOSSES])
def test_each_loss(name):
    loss = (LOSSES | OTHER_LOSSES)[name]
    assert (compare(lambda model, x: loss(model.logits(x), x)) < 0.7) == (name in LOSSES)


def test_many_parts_in_16_bits_are_added_up_in_32():
    torch.manual_seed(0)
    head, hidden = torch.nn.Linear(8, 64, bias=False).bfloat16(), torch.rand(8192, 8).bfloat16()
    exact, target = copy.deepcopy(head).double(), torch.zeros(8192, dtype=torch.long)
    functional.cross_entropy(exact(hidden.double()), target).backward()
    with knapbench.fit("min"):
        loss = torch.compile(lambda: functional.cross_entropy(head(hidden), target), backend=EAGER)
        loss().backward()
    assert (head.weight.grad - exact.weight.grad).norm() < 0.005 * exact.weight.grad.norm()


def test_with_inductor():
    assert compare(lambda model, x: model(x), "inductor") < 0.7


def test_under_autocast():
    def call(model, x):
        with torch.autocast("cpu"):
            return model(x)

    assert compare(call, rtol=0.02, atol=5e-4) < 0.7


@pytest.mark.parametrize("name", ["padded", "shifted"])
def test_logits_that_are_returned_are_held_once_and_still_have_gradients(name):
    def both(model, x):
        logits = model.logits(x)
        return LOSSES[name](logits, x), logits

    assert 1 < compare(both, finish=lambda result: result[0]) < 1.7
    torch.compiler.reset()
    compare(both, finish=lambda result: result[0] + result[1].square().mean())
