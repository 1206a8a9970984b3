"""A small language model, and the measuring of its steps, for the tests of whole training loops."""

import copy

import knapbench
import torch
from torch import nn
from torch.nn import functional

EAGER = "aot_eager"
WIDTH, WORDS = 32, 48


class Block(nn.Module):
    def __init__(self, breaks=False, dropout=0.1):
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.breaks, self.dropout = breaks, dropout

    def forward(self, x):
        hidden = functional.gelu(self.up(self.norm(x)))
        if self.breaks:
            torch._dynamo.graph_break()
        return x + self.down(functional.dropout(hidden, self.dropout))


class Model(nn.Module):
    def __init__(self, make=Block, layers=6, words=WORDS):
        super().__init__()
        torch.manual_seed(0)
        self.embed, self.head = nn.Embedding(words, WIDTH), nn.Linear(WIDTH, words)
        self.blocks = nn.ModuleList(make() for _ in range(layers))

    def logits(self, tokens):
        x = self.embed(tokens)
        for block in self.blocks:
            x = block(x)
        return self.head(x)

    def forward(self, tokens):
        return functional.cross_entropy(self.logits(tokens).flatten(0, 1), tokens.flatten())


def tokens(length=128, batch=4):
    return torch.arange(batch * length).mul(7).remainder(WORDS).view(batch, length)


def gradients(model):
    found = (each.grad for each in model.parameters())
    return [each.full_tensor() if hasattr(each, "full_tensor") else each for each in found]


def step(model, call, batch):
    model.zero_grad()
    torch.manual_seed(1)
    call(batch).backward()


def peak(model, call, batch):
    """By a profiler of the user's, which `fit` gives way to."""
    model.zero_grad()
    with torch.profiler.profile(profile_memory=True) as trace:
        step(model, call, batch)
    held = most = 0
    events = trace.profiler.kineto_results.events()
    for _, size in sorted((e.start_ns(), e.nbytes()) for e in events if e.name() == "[memory]"):
        held += size
        most = max(most, held)
    return most


def check_loop(model, prepare, batches, share=0.6, least_use=0.7):
    """Under a share of eager mode's peak, each step fits and has eager mode's gradients."""
    plain, largest = copy.deepcopy(model), max(batches, key=torch.numel)
    limit = int(share * peak(plain, plain, largest))
    call = prepare(model)
    with knapbench.fit(limit) as block:
        for batch in batches:
            step(model, call, batch)
            found = gradients(model)
        assert least_use * limit < peak(model, call, largest) <= limit
    step(plain, plain, batches[-1])
    torch.testing.assert_close(found, gradients(plain))
    assert 0 < block.peak <= limit
    return block
