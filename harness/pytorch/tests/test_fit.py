"""`fit` keeps a real step within its limit, by the allocator's count, and says when it cannot."""

import gc
import json
import re
import sys
import warnings
import weakref
from functools import partial
from pathlib import Path
from unittest import mock

import knapbench
import pytest
import torch
from torch._dynamo.utils import counters
from torch.nn import functional
from torch.utils.checkpoint import (
    CheckpointPolicy,
    checkpoint,
    create_selective_checkpoint_contexts,
)

sys.path.append(str(Path(__file__).resolve().parents[1]))
import step_models

EAGER = "aot_eager"
pytestmark = pytest.mark.filterwarnings("error:knapbench")


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


class Chain(torch.nn.Module):
    def __init__(self, between=torch.tanh, layers=4):
        super().__init__()
        torch.manual_seed(0)
        self.layers = torch.nn.ModuleList(
            torch.nn.Linear(16, 16, bias=False) for _ in range(layers)
        )
        self.between = between
        self.batch = (torch.randn(512, 16),)

    def forward(self, x):
        for layer in self.layers:
            x = self.between(layer(x).sin())
        return x.square().mean()


def gradients(model):
    return [parameter.grad.clone() for parameter in model.parameters()]


def run(model, batch, backend=EAGER, **options):
    """The step's peak and its gradients."""
    torch.compiler.reset()
    compiled = torch.compile(model, backend=backend, **options)

    def step():
        torch.manual_seed(1)
        compiled(*batch).backward()

    return knapbench.measure_step(model, step, 1).peak, gradients(model)


def fitted(limit, model, batch, backend=EAGER, **options):
    with knapbench.fit(limit):
        return run(model, batch, backend, **options)


def test_measure_step_counts_temporaries_and_gradients():
    model = torch.nn.Linear(1000, 1000, bias=False)

    def step():
        model.weight.grad = torch.empty(1000, 1000)
        torch.empty(250_000)

    measured = knapbench.measure_step(model, step, 3)
    assert measured.peak == 5_000_000
    assert measured.seconds == sorted(measured.samples)[1] > 0


def on_each_model(backend, least_share):
    for name in step_models.MODELS:
        is_quick = backend == EAGER and not name.startswith("hf-")
        yield pytest.param(name, backend, least_share, marks=[] if is_quick else pytest.mark.slow)


@pytest.mark.parametrize(
    ("name", "backend", "least_share"),
    [*on_each_model(EAGER, 0.85), *on_each_model("inductor", 0.75)],
)
def test_each_model_fits_and_keeps_its_gradients(name, backend, least_share):
    layers = 2 if backend == EAGER else 4  # with two, Inductor leaves too little to recompute
    model, batch = step_models.build(name, step_models.Settings(layers, batch=1, dropout=0.1))
    full, expected = run(model, batch, backend)
    limit = int(0.8 * full)
    peak, found = fitted(limit, model, batch, backend)
    assert least_share * limit <= peak <= limit
    torch.testing.assert_close(found, expected)


@pytest.mark.parametrize("backend", [EAGER, "inductor"])
def test_an_impossible_limit_names_one_that_is_met(backend):
    model = Chain(lambda x: functional.dropout(x, 0.2), layers=6)
    with pytest.raises(knapbench.PeakLimitError, match="at most 1000 bytes") as raised:
        fitted("1kB", model, model.batch, backend)
    least = raised.value.least_peak
    assert f"found is {least} bytes" in str(raised.value)
    peak, found = fitted(least, model, model.batch, backend)
    full, expected = run(model, model.batch, backend)
    assert 0.95 * least <= peak <= least < 0.9 * full
    torch.testing.assert_close(found, expected)


@pytest.mark.parametrize(
    ("merge", "backend"),
    [
        (sum, EAGER),
        (sum, "inductor"),
        (lambda each: torch.cat(each, 1), EAGER),
        (lambda each: torch.cat(each, 0).T, EAGER),
        (lambda each: sum(part.sum(0, keepdim=True) for part in each).T, EAGER),
    ],
)
def test_gradients_that_share_a_storage_are_counted_with_their_copies(merge, backend):
    class Merged(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.parts = torch.nn.ParameterList(torch.randn(128, 128) for _ in range(3))

        def forward(self, x):
            return (x @ merge(list(self.parts))).tanh().square().mean()

    model, batch = Merged(), (torch.randn(4, 128),)
    with pytest.raises(knapbench.PeakLimitError) as raised:
        fitted(1, model, batch, backend)
    peak, _ = fitted(raised.value.least_peak, model, batch, backend)
    assert 0.85 * raised.value.least_peak <= peak <= raised.value.least_peak


def test_a_sparse_gradient_is_refused_by_name():
    table = torch.nn.Embedding(9, 4, sparse=True)
    with pytest.raises(RuntimeError, match="sparse=False"), knapbench.fit("1GB"):
        torch.compile(table, backend=EAGER)(torch.arange(3))


def test_the_cache_tells_limits_apart():
    model = Chain(layers=2)
    fitted("1GB", model, model.batch, "inductor")
    counters.clear()
    fitted("1GB", model, model.batch, "inductor")
    assert counters["aot_autograd"]["autograd_cache_hit"] == 1
    with pytest.raises(knapbench.PeakLimitError):
        fitted(1, model, model.batch, "inductor")


@pytest.mark.parametrize("backend", [EAGER, "aot_eager_decomp_partition"])
def test_what_the_forward_pass_changes_is_changed_once_and_read_as_it_was(backend):
    class Changing(Chain):
        def __init__(self):
            super().__init__()
            self.norm = torch.nn.BatchNorm1d(16)
            self.register_buffer("scale", torch.ones(16))

        def forward(self, x):
            loss = super().forward(self.norm(self.layers[0](x) + self.scale).sin())
            self.scale.mul_(torch.linspace(1, 2, 16))
            return loss

    model, eager = Changing(), Changing()
    with knapbench.fit("min"):
        torch.compile(model, backend=backend)(*model.batch).backward()
    eager(*eager.batch).backward()
    torch.testing.assert_close(gradients(model), gradients(eager))
    torch.testing.assert_close(model.state_dict(), eager.state_dict())


def test_the_users_checkpoints_are_kept():
    def keep_cosines(context, operation, *arguments, **keywords):
        is_cosine = operation is torch.ops.aten.cos.default
        return CheckpointPolicy.MUST_SAVE if is_cosine else CheckpointPolicy.PREFER_RECOMPUTE

    contexts = partial(create_selective_checkpoint_contexts, keep_cosines)

    def block(x):
        return checkpoint(
            lambda y: y.exp().cos().sin(), x, use_reentrant=False, context_fn=contexts
        )

    model = Chain(block, layers=2)
    for limit in ("min", "1GB"):
        with knapbench.fit(limit):
            torch.compiler.reset()
            loss = torch.compile(model, backend=EAGER)(*model.batch)
            with torch.autograd.profiler.profile() as profile:
                loss.backward()
        calls = [event.name for event in profile.function_events]
        # The gradient of each sine takes a cosine; none of those is one that ran before.
        assert (calls.count("aten::exp"), calls.count("aten::cos")) == (2, 4)


def test_random_numbers_inside_a_checkpoint_are_replayed():
    model = Chain(
        lambda x: checkpoint(lambda y: functional.dropout(y).sin(), x, use_reentrant=False)
    )
    with pytest.raises(knapbench.PeakLimitError) as raised:
        fitted(1, model, model.batch)
    peak, found = fitted(raised.value.least_peak, model, model.batch)
    assert peak <= raised.value.least_peak
    torch.testing.assert_close(found, run(model, model.batch)[1])


@torch.library.custom_op("knapbench_test::noisy", mutates_args=())
def noisy(x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    noise = torch.rand_like(x)
    return x * noise, noise


noisy.register_fake(lambda x: (torch.empty_like(x), torch.empty_like(x)))
noisy.register_autograd(
    lambda context, gradient, _: gradient * context.saved_tensors[0],
    setup_context=lambda ctx, inputs, output: ctx.save_for_backward(output[1]),
)


def test_a_custom_operator_runs_once_and_is_named_even_from_the_cache():
    model = Chain(lambda x: noisy(x)[0], layers=2)
    _, expected = run(model, model.batch)
    counters.clear()
    for backend in (EAGER, "inductor", "inductor"):
        with pytest.warns(UserWarning, match="while they run.*noisy"):
            _, found = fitted("min", model, model.batch, backend)
        torch.testing.assert_close(found, expected)
    assert counters["aot_autograd"]["autograd_cache_hit"] == 1


def test_a_failed_rehearsal_is_said():
    model = Chain(layers=1)
    failing = mock.patch("knapbench._rehearsal.peak_under_inductor", side_effect=KeyError)
    with failing, pytest.warns(UserWarning, match=r"could not follow.*KeyError"):
        fitted("3GB", model, model.batch, "inductor")


def test_a_collective_runs_once_in_each_pass():
    from torch import distributed
    from torch.distributed import _functional_collectives as collectives
    from torch.testing._internal.distributed.fake_pg import FakeStore

    class Summed(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            return collectives.wait_tensor(
                collectives.all_reduce(x, "sum", distributed.group.WORLD)
            )

        @staticmethod
        def backward(context, gradient):
            return gradient

    distributed.init_process_group("fake", rank=0, world_size=2, store=FakeStore())
    try:
        model = Chain(lambda x: Summed.apply(x))
        with knapbench.fit("min"):
            loss = torch.compile(model, backend=EAGER, fullgraph=True)(*model.batch)
            with torch.autograd.profiler.profile() as profile:
                loss.backward()
    finally:
        distributed.destroy_process_group()
    calls = [event.name for event in profile.function_events]
    assert "aten::mm" in calls
    assert not [name for name in calls if "reduce" in name]


def broken(x):
    torch._dynamo.graph_break()
    return x


def test_what_is_not_bounded_is_said():
    model = Chain()
    (batch,) = model.batch
    layer = torch.compile(lambda x: model.layers[0](x).sin(), backend=EAGER)
    two_parts = torch.compile(lambda x: model(broken(model.layers[0](x))), backend=EAGER)
    frozen_first = torch.compile(lambda x: model(broken(x.cos())), backend=EAGER)
    steps = {
        "none of it was compiled": lambda: model(batch),
        "each of this step's 2 calls": lambda: two_parts(batch),
        "each of this step's 3 calls": lambda: layer(layer(layer(batch.requires_grad_()))).sum(),
        "hold tensors.*LogSoftmax": lambda: layer(batch).log_softmax(1).sum(),
        "needs no gradients": lambda: frozen_first(batch.detach()),
        r"\[512, 16\].*dynamic shapes": lambda: torch.compile(model, backend=EAGER, dynamic=True)(
            batch
        ),
    }
    for message, forward in steps.items():
        with knapbench.fit("1GB"), pytest.warns(UserWarning, match=message):
            forward().backward()
    with knapbench.fit("1GB"):
        (layer(batch).mean() / 4).backward()
        with pytest.raises(UserWarning, match="retain_graph"):
            layer(batch).mean().backward(retain_graph=True)
    with pytest.warns(UserWarning, match="saw no backward pass"), knapbench.fit("1GB"):
        torch.compile(model)


def test_a_block_that_nobody_holds_still_checks():
    block = weakref.ref(knapbench.fit("1GB"))
    gc.collect()
    model = Chain(layers=1)
    with block(), pytest.warns(UserWarning, match="none of it was compiled"):
        model(*model.batch).backward()


@pytest.mark.parametrize("backend", [EAGER, "inductor"])
def test_dynamic_shapes_fit_at_the_compiled_size_and_run_at_others(backend, caplog):
    model = Chain(lambda x: x / x.shape[0] * 500, layers=2)
    caplog.set_level("INFO", "knapbench")
    with warnings.catch_warnings(), knapbench.fit("min"):
        warnings.filterwarnings("ignore", ".*dynamic shapes")
        peak, _ = run(model, model.batch, backend, dynamic=True)
        assert peak <= int(re.search(r"peaks at (\d+) bytes", caplog.text)[1]) <= 1.05 * peak
        model.zero_grad()
        torch.compile(model, backend=backend, dynamic=True)(model.batch[0][:100]).backward()
    found = gradients(model)
    model.zero_grad()
    model(model.batch[0][:100]).backward()
    torch.testing.assert_close(found, gradients(model))


def test_a_plan_made_for_something_else_is_refused():
    model = Chain(layers=1)
    compiled = torch.compile(model, backend=EAGER)
    compiled(*model.batch).backward()
    for limit in ("1GB", "2GB"):
        with knapbench.fit(limit), pytest.raises(RuntimeError, match=r"compiler\.reset"):
            compiled(*model.batch).backward()
        torch.compiler.reset()
        for _ in range(2):
            with knapbench.fit(limit):
                compiled(*model.batch).backward()
    torch.compiler.reset()
    with knapbench.fit("1GB"), pytest.raises(RuntimeError, match="did not plan"):
        torch.compile(model, backend="aot_eager_default_partitioner")(*model.batch).backward()


def test_another_version_and_a_bad_limit_are_named():
    with (
        mock.patch.object(torch, "__version__", "2.12.0"),
        pytest.raises(UserWarning, match="is 2.12.0"),
    ):
        knapbench.fit("6GiB")
    for bad in ("6 gigs", 0.3, "0.3", 1.0, "MIN", -1, "", float("nan"), True, None):
        with pytest.raises(ValueError, match="is not a size"):
            knapbench.fit(bad)


def test_a_captured_graph_is_planned_to_the_peak_that_is_measured(tmp_path, program):
    model = Chain()
    with knapbench.capture(tmp_path, graphs=True) as files:
        peak, _ = fitted("min", model, model.batch)
    assert [path.name for path in files] == ["graph-1.json"]
    assert "eager kernels" in json.loads(files[0].read_text())["source"]
    assert program("plan", files[0], "--peak", "min", "--json")[0]["peak"] == peak


def test_the_suite_measures_each_way_against_the_planner(tmp_path, program):
    group = {"name": "steps", "steps": ["resnet"], "backends": [EAGER], "budgets": ["layers"]}
    group |= {"solvers": ["step:checkpoint", "step:fit"], "repetitions": 1}
    (tmp_path / "suite.json").write_text(json.dumps({"groups": [group]}))
    program("run", tmp_path / "suite.json", "--out", tmp_path / "out", "--strict")
    layers, planned = json.loads((tmp_path / "out" / "results.json").read_text())["cells"]
    assert (
        0.85 * layers["step_peak"]
        <= planned["step_peak"]
        <= planned["step_limit"]
        == layers["step_peak"]
    )
    assert 0 < planned["extra_work"] < 0.75 * layers["extra_work"]
    assert planned["gradient_error"] < 1e-5
    assert 0 < planned["paired_ratio_low"] < planned["paired_ratio"] < planned["paired_ratio_high"]


@pytest.mark.slow
def test_inductor_does_not_keep_dead_buffers_for_later_kernels():
    model, batch = step_models.build("llama", step_models.Settings(layers=4, batch=4))
    with knapbench.fit("min"):
        freed, _ = run(model, batch, "inductor")
        with torch._inductor.config.patch(allow_buffer_reuse=True):
            kept, _ = run(model, batch, "inductor")
    assert freed < 0.95 * kept
