"""`fit` in loops whose step is not one graph of one size."""

import copy
import random
from functools import partial
from types import SimpleNamespace

import knapbench
import pytest
import torch
from loops import EAGER, WIDTH, Block, Model, check_loop, gradients, peak, step, tokens
from torch import nn
from torch._dynamo.utils import counters
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.filterwarnings("error:knapbench")
compiled = partial(torch.compile, backend=EAGER)


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()
    counters.clear()


def uncompiled(model):
    return model


def by_blocks(model):
    for block in model.blocks:
        block.compile(backend=EAGER)
    return model


def loss_outside(model):
    logits = compiled(model.logits)
    return lambda x: functional.cross_entropy(logits(x).flatten(0, 1), x.flatten())


def in_halves(model):
    def call(x):
        hidden = model.embed(x)
        for block in model.blocks[:3]:
            hidden = block(hidden)
        return hidden

    def rest(hidden, x):
        for block in model.blocks[3:]:
            hidden = block(hidden)
        return functional.cross_entropy(model.head(hidden).flatten(0, 1), x.flatten())

    first, second = compiled(call), compiled(rest)
    return lambda x: second(first(x), x)


def by_functions(model):
    apply = compiled(lambda block, x: block(x))

    def call(x):
        hidden = model.embed(x)
        for block in model.blocks:
            hidden = apply(block, hidden)
        return functional.cross_entropy(model.head(hidden).flatten(0, 1), x.flatten())

    return call


@pytest.mark.parametrize("prepare", [uncompiled, by_blocks, loss_outside, in_halves, by_functions])
def test_a_step_of_several_parts_fits_and_uses_its_room(prepare, capfd):
    check_loop(Model(), prepare, [tokens()] * 4, least_use=0.6 if prepare is by_functions else 0.7)
    assert "unknown size" not in capfd.readouterr().err


def test_a_graph_break_in_a_block():
    model = Model()
    model.blocks[3].breaks = True
    check_loop(model, compiled, [tokens()] * 4)


def test_nested_regions():
    region = torch.compiler.nested_compile_region(lambda block, x: block(x))

    class Nested(Model):
        def logits(self, x):
            x = self.embed(x)
            for block in self.blocks:
                x = region(block, x)
            return self.head(x)

    check_loop(Nested(partial(Block, dropout=0), layers=4), compiled, [tokens()], share=0.7)


def test_a_mixture_of_experts():
    class Experts(nn.Module):
        def __init__(self):
            super().__init__()
            self.gate = nn.Linear(WIDTH, 2)
            self.experts = nn.ModuleList(Block(dropout=0) for _ in range(2))

        def forward(self, x):
            rows = x.flatten(0, 1)
            weights, chosen = self.gate(rows).softmax(1).max(1)
            mixed = torch.zeros_like(rows)
            for number, expert in enumerate(self.experts):
                (mine,) = torch.where(chosen == number)
                mixed = mixed.index_add(0, mine, expert(rows[mine]) * weights[mine, None])
            return mixed.view_as(x)

    check_loop(Model(Experts, layers=4), compiled, [tokens()] * 3, share=0.7, least_use=0.5)


@pytest.mark.parametrize("prepare", [compiled, loss_outside, uncompiled])
def test_lengths_in_any_order(prepare):
    lengths = [128, 24, 128, 60, 100, 31, 127, 128, 128]
    check_loop(Model(layers=4), prepare, list(map(tokens, lengths)), share=0.7, least_use=0.6)
    assert counters["aot_autograd"]["total"] <= 6


def test_lengths_past_the_recompile_limit():
    batches = list(map(tokens, [16, 24, 32, 128, 64, 128, 128]))
    with torch._dynamo.config.patch(recompile_limit=1):
        check_loop(Model(layers=4), partial(compiled, dynamic=False), batches, share=0.7)
    assert counters["aot_autograd"]["total"] == 2


def test_a_block_that_runs_again_neither_sees_nor_repeats_its_own_changes():
    class Cache:
        def __init__(self):
            self.entries = []

    class Changing(nn.Module):
        def __init__(self):
            super().__init__()
            self.linear, self.norm = nn.Linear(4, 4), nn.BatchNorm1d(4)
            self.register_buffer("scale", torch.ones(4))

        def forward(self, x, cache):
            cache.entries.append(self.norm(self.linear(x.mul_(2))) * self.scale.clone())
            self.scale += 1
            return torch.stack(cache.entries).sin().sum(0)

    class Cached(nn.Module):
        def __init__(self):
            super().__init__()
            self.blocks = nn.ModuleList(Changing() for _ in range(3))

        def forward(self, x):
            x, cache = x.clone(), Cache()
            for block in self.blocks:
                x = block(x, cache)
            return x.square().mean() * len(cache.entries)

    model, batch = Cached(), torch.randn(8, 4)
    plain = copy.deepcopy(model)
    for _ in range(2):
        with knapbench.fit("min"):
            step(model, model, batch)
        step(plain, plain, batch)
        torch.testing.assert_close(gradients(model), gradients(plain))
        torch.testing.assert_close(model.state_dict(), plain.state_dict())


class Fickle(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.ReLU(), nn.Linear(4, 4), nn.Dropout())
        self.generator, self.runs = torch.Generator().manual_seed(0), 0

    def forward(self, x, total):
        self.runs += 1
        total += x
        noise = torch.rand(4, generator=self.generator) * random.random() * self.runs
        return (self.layers(x) * noise + total).sin()


class Overwriting(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.blocks = nn.Linear(4, 4), nn.ModuleList(Fickle() for _ in range(3))

    def forward(self, x):
        x = self.first(x) * 1
        total = x * 2
        for block in self.blocks:
            x += block(x, total)
        return x.square().mean()


def with_other_weights(model, x):
    weights = {name: each * 0.5 for name, each in model.named_parameters()}
    return torch.func.functional_call(model, weights, x)


def then_in_eval_mode(model, x):
    loss = model(x)
    model.eval()
    return loss


@pytest.mark.parametrize("call", [lambda model, x: model(x), with_other_weights, then_in_eval_mode])
def test_a_block_runs_again_as_it_was_whatever_has_changed_since(call):
    def outcome(model):
        random.seed(0)
        step(model, partial(call, model), batch)
        return gradients(model), model.blocks[0].runs, model.training, random.random()

    torch.manual_seed(0)
    batch, plain = torch.randn(8, 4), Overwriting()
    fitted = Overwriting()
    fitted.load_state_dict(plain.state_dict())
    with knapbench.fit("min"):
        found = outcome(fitted)
    torch.testing.assert_close(found, outcome(plain))


def test_a_large_buffer_that_has_changed_is_an_error():
    model = Model(layers=2)
    model.blocks[0].register_buffer("table", torch.zeros(100_000))
    with knapbench.fit("min"), pytest.raises(RuntimeError, match=r"blocks.0 again.*\[100000\]"):
        loss = model(tokens())
        model.blocks[0].table += 1
        loss.backward()


@pytest.mark.filterwarnings("ignore:Using backward")
def test_a_step_with_no_plain_backward_pass_is_judged_too():
    model, held = Model(layers=2), []
    with pytest.raises(knapbench.PeakLimitError), knapbench.fit(1000):
        held.append(model(tokens()))
    with knapbench.fit(1000):
        with pytest.raises(knapbench.PeakLimitError):
            model(tokens()).backward(create_graph=True)
        with pytest.raises(knapbench.PeakLimitError):
            for _ in range(5):
                held[0] = model(tokens())


def test_what_is_no_step_of_the_model_still_runs():
    model = Model(partial(Block, dropout=0), layers=2)
    with knapbench.fit("1GB"):
        sum(each.abs().sum() for each in model.parameters()).backward()
        found = torch.func.grad(lambda x: model.blocks[0](x).sum())(torch.ones(WIDTH))
    assert torch.equal(
        found, torch.func.grad(lambda x: model.blocks[0](x).sum())(torch.ones(WIDTH))
    )


def test_a_total_counts_a_graph_that_outlives_a_backward_pass_and_not_a_slices_whole():
    deep = nn.Sequential(*[each for _ in range(8) for each in (nn.Linear(8, 8), nn.Tanh())])
    small, data = nn.Linear(8, 1), torch.randn(400_000, 8)
    with knapbench.fit(total="8MB", model=nn.ModuleList([deep, small])) as block:
        made = deep(data[:10_000])
        small(made.detach()).sum().backward()
        small(made).repeat(1, 50).sum().backward()
    assert block.peak > 8 * made.nbytes + 50 * 40_000


@pytest.mark.parametrize("is_reentrant", [False, True])
def test_the_users_own_checkpoints_run_each_block_twice_and_no_more(is_reentrant):
    runs = []

    class Checkpointed(Block):
        def __call__(self, x):
            return checkpoint(super().__call__, x, use_reentrant=is_reentrant)

        def forward(self, x):
            runs.append(self)
            return super().forward(x)

    model = Model(Checkpointed, layers=2)
    with knapbench.fit("min"):
        step(model, model, tokens())
    assert len(runs) == 4


def test_a_models_cache_is_off_only_while_it_trains():
    model, seen = Model(layers=2), []
    model.config = SimpleNamespace(use_cache=True)
    model.embed.register_forward_pre_hook(lambda *_: seen.append(model.config.use_cache))
    with knapbench.fit("1GB"):
        step(model, model, tokens())
        with pytest.raises(IndexError):
            model(tokens() + 1000)
        model.eval()(tokens())
    assert seen == [False, False, True]


def test_with_room_to_spare_nothing_runs_again():
    model, runs = Model(), []
    model.blocks[0].register_forward_pre_hook(lambda *_: runs.append(0))
    with knapbench.fit("1GB"):
        for _ in range(3):
            runs.append(1)
            step(model, model, tokens())
    assert runs == [1, 0, 0, 1, 0, 1, 0]


def test_a_step_that_does_not_fit_raises_with_its_figure_and_its_largest():
    model = Model()
    with knapbench.fit("min"):
        step(model, model, tokens())
        least = peak(model, model, tokens())
    with pytest.raises(knapbench.PeakLimitError) as raised, knapbench.fit(least // 2):
        step(model, model, tokens())
    assert raised.value.least_peak == pytest.approx(least, rel=0.02)
    assert "blocks.*" in str(raised.value).splitlines()[1]
    with knapbench.fit(raised.value.least_peak) as block:
        for _ in range(3):
            step(model, model, tokens())
    assert str(block.peak) in block.report()


def test_every_step_is_judged_and_so_is_an_evaluation():
    model = Model(layers=2)
    with knapbench.fit("8MB"):
        for _ in range(3):
            step(model, model, tokens())
        loss = model(tokens())
        torch.empty(8_000_000, dtype=torch.uint8)
        with pytest.raises(knapbench.PeakLimitError, match="outside any module"):
            loss.backward()
        with torch.no_grad():
            model(tokens(batch=8))
            with pytest.raises(knapbench.PeakLimitError):
                model(tokens(batch=80))


def test_second_backward_passes_and_steps_without_one():
    model = Model(layers=2)
    with knapbench.fit("1GB"):
        model(tokens())
        with pytest.raises(IndexError):
            model(tokens() + 1000)
        loss = model(tokens())
        (slope,) = torch.autograd.grad(loss, model.head.bias, create_graph=True)
        (loss + slope.square().sum()).backward(retain_graph=True)
        loss.backward()
        assert peak(model, model, tokens()) > 0
        model(tokens())
    assert not torch.autograd._profiler_enabled()
    assert nn.Module.__call__ is nn.Module._wrapped_call_impl


def train(model, call, optimizer, batch):
    for _ in range(3):
        for _ in range(2):
            call(batch).backward()
        optimizer.step()
        optimizer.zero_grad()


@pytest.mark.parametrize("prepare", [uncompiled, compiled])
def test_a_total_counts_the_model_the_optimizer_and_held_gradients(prepare):
    def real_total(size):
        """From before the model is made. `fit` learns in a loop of its own, where it can measure."""
        model = Model(layers=8)
        optimizer, call = torch.optim.AdamW(model.parameters()), prepare(model)
        with knapbench.fit(total=size, model=model, optimizer=optimizer) as block:
            train(model, call, optimizer, tokens(32))
            held = sum(each.nbytes for each in model.parameters())
            with torch.profiler.profile(profile_memory=True) as trace:
                train(model, call, optimizer, tokens(32))
        events = trace.profiler.kineto_results.events()
        changes = sorted((e.start_ns(), e.nbytes()) for e in events if e.name() == "[memory]")
        return 3 * held + torch.tensor(changes)[:, 1].cumsum(0).max().item(), block

    full, _ = real_total("1GB")
    torch.compiler.reset()
    real, block = real_total(int(0.75 * full))
    assert 0.6 * full < real <= 0.75 * full
    assert block.peak == pytest.approx(real, rel=0.03)
    assert "the optimizer's state" in block.report()


@pytest.mark.parametrize("has_closure", [False, True])
def test_a_total_with_no_room_for_the_optimizer_raises_in_its_step(has_closure):
    model = nn.Linear(500, 500)
    optimizer = torch.optim.Adam(model.parameters())
    with knapbench.fit(total="3.5MB", model=model):
        model(torch.ones(500)).sum().backward()
        with pytest.raises(knapbench.PeakLimitError, match="the optimizer's step"):
            model.zero_grad(set_to_none=has_closure)
            optimizer.step(
                (lambda: model(torch.ones(500)).sum().backward()) if has_closure else None
            )
