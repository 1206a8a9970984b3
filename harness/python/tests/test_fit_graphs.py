"""`fit` on a step that is one compiled graph, by the allocator's count."""

import gc
import json
import weakref
from contextlib import suppress
from functools import partial
from unittest import mock

import knapbench
import pytest
import step_models
import torch
from knapbench import _scratch
from knapbench._shapes import Call, Layout
from torch._dynamo.utils import counters
from torch.nn import functional
from torch.utils.checkpoint import (
    CheckpointPolicy,
    checkpoint,
    create_selective_checkpoint_contexts,
)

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
        loss = compiled(*batch)
        loss = getattr(loss, "loss", loss)
        loss.backward()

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
    for name in sorted(step_models.MODELS.keys() - {"hf-stock"}):
        is_quick = backend == EAGER and not name.startswith("hf-")
        yield pytest.param(name, backend, least_share, marks=[] if is_quick else pytest.mark.slow)


@pytest.mark.parametrize(
    ("name", "backend", "least_share"),
    [*on_each_model(EAGER, 0.85), *on_each_model("inductor", 0.7)],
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
    assert "layers.*" in str(raised.value) and str(raised.value).count("\n") <= 6
    peak, found = fitted(least, model, model.batch, backend)
    full, expected = run(model, model.batch, backend)
    assert 0.9 * least <= peak <= least < 0.9 * full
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


def test_the_disk_cache_holds_no_plan_and_no_later_backward_pass():
    model = Chain(layers=3)
    least, _ = fitted("min", model, model.batch, "inductor")
    full, _ = fitted("1GB", model, model.batch, "inductor")
    torch.compiler.reset()
    with knapbench.fit("min"):
        loss = torch.compile(model)(*model.batch)
    counters.clear()
    loss.backward()
    assert not counters["inductor"]
    assert fitted("min", model, model.batch, "inductor")[0] == least < full
    assert counters["inductor"]["fxgraph_cache_hit"] == 2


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


@pytest.mark.parametrize("backend", [EAGER, "inductor"])
def test_a_custom_operator_runs_once(backend):
    model = Chain(lambda x: noisy(x)[0], layers=2)
    _, expected = run(model, model.batch)
    torch.testing.assert_close(fitted("min", model, model.batch, backend)[1], expected)


@torch.library.custom_op("knapbench_test::hungry", mutates_args=())
def hungry(x: torch.Tensor) -> torch.Tensor:
    return x.repeat(12, 1)[: len(x)].clone()


hungry.register_fake(torch.empty_like)
hungry.register_autograd(lambda context, gradient: gradient)


def test_memory_that_no_plan_shows_is_an_error_once_and_then_allowed_for():
    model = Chain(hungry, layers=8)
    least, _ = fitted("min", model, model.batch)
    limit = int(1.2 * least)
    torch.compiler.reset()
    compiled = torch.compile(model, backend=EAGER)
    with knapbench.fit(limit) as block:
        with pytest.raises(knapbench.PeakLimitError, match="will recompute more") as raised:
            compiled(*model.batch).backward()
        assert raised.value.least_peak == block.peak > limit
        step = knapbench.measure_step(model, lambda: compiled(*model.batch).backward(), 2)
    assert step.peak <= limit


@pytest.mark.parametrize("backend", [EAGER, "inductor"])
def test_dropout_is_drawn_again_and_gives_eager_modes_gradients(backend, caplog):
    model = Chain(lambda x: functional.dropout(x.repeat(1, 16), 0.3)[:, :16] * 2, layers=6)
    torch.manual_seed(1)
    model(*model.batch).backward()
    expected, state = gradients(model), torch.get_rng_state()
    caplog.set_level("INFO", "knapbench")
    with torch._inductor.config.patch(fallback_random=True):
        peak, found = fitted("min", model, model.batch, backend)
        assert torch.equal(state, torch.get_rng_state())
        with mock.patch("knapbench._random.can_be_replayed", return_value=False):
            assert peak < 0.9 * fitted("min", model, model.batch, backend)[0]
    torch.testing.assert_close(found, expected)
    assert "cannot be rehearsed" not in caplog.text


def test_a_step_that_cannot_be_rehearsed_is_still_measured():
    model = Chain(layers=1)
    failing = mock.patch("knapbench._fit.rehearsal.peak_and_saved", side_effect=KeyError)
    with failing, knapbench.fit("3GB") as block:
        torch.compile(model)(*model.batch).backward()
    assert block.peak >= model.batch[0].nbytes


def test_hooks_that_copy_what_is_saved_are_allowed_for():
    model = Chain(layers=8)
    limit = run(model, model.batch)[0]
    compiled = torch.compile(model, backend=EAGER, fullgraph=True)

    def step():
        with torch.autograd.graph.saved_tensors_hooks(torch.clone, lambda x: x):
            loss = compiled(*model.batch)
        loss.backward()

    torch.compiler.reset()
    assert knapbench.measure_step(model, step, 1).peak > limit
    torch.compiler.reset()
    with knapbench.fit(limit):
        assert knapbench.measure_step(model, step, 2).peak <= limit


def test_a_recurrent_layer_is_not_tried_on_zeroes():
    layer, batch = torch.nn.LSTM(8, 8), torch.randn(3, 2, 8)
    with (
        mock.patch.object(_scratch, "_probe", wraps=_scratch._probe) as probe,
        torch._dynamo.config.patch(allow_rnn=True),
        suppress(
            AssertionError, AttributeError
        ),  # PyTorch compiles this graph, and then cannot run it
        knapbench.fit("1GB"),
    ):
        torch.compile(lambda x: layer(x)[0].sum(), backend=EAGER)(batch).backward()
    tried = {str(call.args[0].operation) for call in probe.call_args_list}
    assert tried and not [name for name in tried if "rnn" in name]


def test_attention_that_reads_its_seed_on_the_host_is_not_tried_on_zeroes():
    gpu = torch.device("cuda", 0)
    query, seed = (
        Layout((1, 2, 8, 8), (128, 64, 8, 1), torch.float32, gpu),
        Layout((), (), torch.int64, gpu),
    )
    operation = torch.ops.aten._scaled_dot_product_efficient_attention_backward.default
    call = Call(operation, (*[query] * 4, None, query, query, seed, seed, 0.1), (), (query,) * 3)
    assert _scratch.scratch_bytes(call) == 3 * 512


def test_the_gradient_copy_of_a_dtensor_and_a_collectives_scratch_are_planned_for(tmp_path):
    from torch import distributed
    from torch.distributed import _functional_collectives as collectives
    from torch.distributed.tensor import Replicate, distribute_tensor

    distributed.init_process_group("gloo", f"file://{tmp_path}/store", rank=0, world_size=1)
    try:
        mesh = distributed.device_mesh.init_device_mesh("cpu", (1,))
        weight = torch.nn.Parameter(distribute_tensor(torch.ones(256, 256), mesh, [Replicate()]))
        batch = distribute_tensor(torch.ones(256, 256), mesh, [Replicate()])
        scalar, large = torch.ones(1, requires_grad=True), torch.ones(256, 256)

        def scattered():
            part = collectives.reduce_scatter_tensor(large + 1, "sum", 0, distributed.group.WORLD)
            return scalar.sum() * part.sum()

        for loss, copies in ((lambda: (weight.T * batch).sum().to_local(), 2), (scattered, 3)):
            with (
                pytest.raises(knapbench.PeakLimitError, match="no plan") as raised,
                knapbench.fit(1),
            ):
                torch.compile(loss, backend=EAGER)()
            assert raised.value.least_peak >= copies * large.nbytes
    finally:
        distributed.destroy_process_group()


def test_an_input_that_is_overwritten_is_read_as_it_was():
    def loss(x):
        y = (x * 3).sin().cos()
        return y.sum() + x.mul_(2).sum()

    found, expected = (torch.linspace(0, 1, 9, requires_grad=True) for _ in range(2))
    with knapbench.fit("min"):
        torch.compile(loss, backend=EAGER)(found * 1).backward()
    (expected * 3).sin().cos().sum().add(2 * expected.sum()).backward()
    torch.testing.assert_close(found.grad, expected.grad)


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


def test_a_block_that_nobody_holds_still_checks():
    block = weakref.ref(knapbench.fit(1000))
    gc.collect()
    model = Chain(layers=1)
    with block(), pytest.raises(knapbench.PeakLimitError):
        model(*model.batch).backward()


def test_another_limit_gets_another_plan_and_the_same_one_does_not():
    model = Chain(layers=6)
    full, _ = run(model, model.batch)
    torch.compiler.reset()
    compiled = torch.compile(model, backend=EAGER)
    counters.clear()
    for limit in (full, int(0.7 * full)) * 2:
        with knapbench.fit(limit) as block:
            compiled(*model.batch).backward()
        assert 0.8 * limit < block.peak <= limit
    assert counters["aot_autograd"]["total"] == 2


def test_a_step_that_was_compiled_before_the_block_is_not_let_through():
    model = Chain(layers=6)
    module = torch.compile(model, backend=EAGER)
    earlier = module(*model.batch)
    full = knapbench.measure_step(model, lambda: module(*model.batch).backward(), 1).peak
    with knapbench.fit(full // 2):
        with pytest.raises(knapbench.PeakLimitError):
            module(*model.batch).backward()
        with pytest.raises(RuntimeError, match=r"compiler\.reset"):
            earlier.backward()


def test_another_version_and_a_bad_limit_are_named(tmp_path):
    calls = [partial(knapbench.fit, "6GiB"), knapbench.use_solver]
    for call in [*calls, lambda: knapbench.capture(tmp_path).__enter__()]:
        with (
            mock.patch.object(torch, "__version__", "3.0.0"),
            pytest.raises(UserWarning, match="is 3.0.0"),
        ):
            call()
    with mock.patch.object(torch, "__version__", "2.9.1"), pytest.raises(RuntimeError):
        knapbench.fit("6GiB")
    for bad in ("6 gigs", 0.3, "0.3", 1.0, "MIN", -1, "", float("nan"), True):
        with pytest.raises(ValueError, match="is not a size"):
            knapbench.fit(bad)
    for keywords in ({}, {"peak": "1GB", "total": "1GB"}, {"total": "1GB"}):
        with pytest.raises(ValueError, match="one limit|needs model="):
            knapbench.fit(**keywords)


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
