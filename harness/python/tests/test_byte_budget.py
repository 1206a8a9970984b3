"""With exact=True, the tensors that autograd really holds fit the budget, or a warning says so."""

import logging
import re
import warnings

import knapbench
import pytest
import torch
from torch import distributed
from torch._functorch import config
from torch.distributed import _functional_collectives as collectives
from torch.nn import functional
from torch.utils import checkpoint

ROWS, WIDTH, DEPTH = 64, 8, 8
LAYER_BYTES = ROWS * WIDTH * 4


def save_all():
    return checkpoint.create_selective_checkpoint_contexts(
        lambda *arguments, **options: checkpoint.CheckpointPolicy.MUST_SAVE
    )


def must_save(x, weight):
    return checkpoint.checkpoint(torch.mm, x, weight, use_reentrant=False, context_fn=save_all)


def collective(x, weight):
    y = x @ weight
    return y + collectives.all_reduce(y.detach(), "sum", distributed.group.WORLD)


def random(x, weight):
    return x @ weight + torch.randn_like(x)


def chain(last_layer=torch.mm):
    def model(x, weights):
        for index, weight in enumerate(weights):
            x = (last_layer if index >= DEPTH - 2 else torch.mm)(x, weight).sin()
        return x

    return model


@pytest.fixture
def measure(caplog):
    """Returns the bytes that autograd holds beside the inputs, the log and the warnings."""

    def run(model, budget, *more_inputs, dynamic=False):
        torch.compiler.reset()
        caplog.clear()
        x = torch.randn(ROWS, WIDTH)
        weights = [torch.randn(WIDTH, WIDTH, requires_grad=True) for _ in range(DEPTH)]
        compiled = torch.compile(model, backend="aot_eager", fullgraph=True, dynamic=dynamic)
        with (
            config.patch(activation_memory_budget=budget),
            knapbench.use_solver(exact=True),
            caplog.at_level(logging.INFO, "knapbench"),
            warnings.catch_warnings(record=True) as caught,
        ):
            warnings.simplefilter("always")
            output = compiled(x, weights, *more_inputs)
        storages = [tensor.untyped_storage() for tensor in output.grad_fn.saved_tensors]
        held = {storage.data_ptr(): storage.nbytes() for storage in storages}
        for tensor in (x, *weights, *more_inputs):
            held.pop(tensor.data_ptr(), None)
        log = [record.getMessage() for record in caplog.records if record.name == "knapbench"]
        ours = [str(each.message) for each in caught if "memory_budget" in str(each.message)]
        return sum(held.values()), log, ours

    return run


@pytest.fixture(scope="module", autouse=True)
def process_group():
    from torch.testing._internal.distributed.fake_pg import FakeStore

    distributed.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)
    yield
    distributed.destroy_process_group()


def assert_it_fits(held, log, warned):
    (line,) = log
    saved, capacity = map(int, re.search(r"the graph saves (\d+) of (\d+) bytes", line).groups())
    assert held == saved <= capacity
    assert warned == []
    return capacity


@pytest.mark.parametrize("layer", [must_save, collective, random])
def test_what_must_be_saved_is_charged(measure, layer):
    held, log, warned = measure(chain(layer), 0.3)
    capacity = assert_it_fits(held, log, warned)
    assert capacity <= 0.3 * 2 * DEPTH * LAYER_BYTES
    assert held > max(capacity - LAYER_BYTES, 2 * LAYER_BYTES)


def test_room_that_the_cut_leaves_is_used(measure):
    def model(x, weights):
        for weight in weights[:2]:
            x = random(x, weight).sin()
        return chain()(x, weights[2:])

    held, log, warned = measure(model, 0.3)
    assert held > assert_it_fits(held, log, warned) - LAYER_BYTES


@pytest.mark.parametrize(("layer", "budget"), [(must_save, 0.05), (collective, 0), (random, 0.05)])
def test_a_budget_that_cannot_be_met_warns_with_the_real_figure(measure, layer, budget):
    held, log, (warning,) = measure(chain(layer), budget)
    assert held == 2 * LAYER_BYTES
    assert f"the graph saves {held} bytes" in warning
    assert log == []


@pytest.mark.parametrize("budget", [0.05, 0.3, 0.9])
def test_an_input_that_is_not_saved_makes_no_room(measure, budget):
    """PyTorch takes the table off the sum, and its cut would rather save the rows looked up."""

    def model(x, weights, table, rows):
        return chain()(x + functional.embedding(rows, table), weights)

    table, rows = torch.randn(6 * ROWS, WIDTH, requires_grad=True), torch.arange(ROWS)
    assert_it_fits(*measure(model, budget, table, rows))


def test_attention_without_dropout_is_not_pinned(measure):
    def attention(x, weight):
        heads = (x @ weight).view(2, 2, -1, WIDTH)
        return functional.scaled_dot_product_attention(heads, heads, heads).view_as(x)

    assert assert_it_fits(*measure(chain(attention), 0)) == 0


def test_a_budget_that_pytorch_ignores_warns(measure):
    def model(x, weights, large):
        return chain()(x + large.sum(), weights)

    held, log, (warning,) = measure(model, 0.3, torch.randn(100 * ROWS, WIDTH))
    assert f"no effect on a graph that saves {held} bytes" in warning
    assert log == []


def test_dynamic_shapes_warn_that_only_these_sizes_were_checked(measure):
    held, _, (warning,) = measure(chain(), 0.3, dynamic=True)
    assert f"saves {held} bytes. It has dynamic shapes" in warning
