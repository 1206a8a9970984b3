"""use_solver and capture, inside torch.compile."""

import copy
import json
import logging.handlers
from unittest import mock

import knapbench
import pytest
import torch
from knapbench import _internals, _library
from torch import nn
from torch._dynamo.utils import counters
from torch._functorch import config, partitioners
from torch._inductor import config as inductor_config
from torch._inductor import custom_graph_pass

BUDGET = 0.2
WIDTH = 16


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.attention_norm, self.mlp_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 64), nn.GELU(), nn.Linear(64, WIDTH))

    def forward(self, x):
        query, key, value = self.qkv(self.attention_norm(x)).chunk(3, dim=-1)
        x = x + self.out(torch.softmax(query @ key.mT / WIDTH**0.5, dim=-1) @ value)
        return x + self.mlp(self.mlp_norm(x))


def transformer():
    torch.manual_seed(0)
    return Block()


def mlp():
    """Only matrix products, so that Inductor has no C++ to compile."""
    return nn.Sequential(*(nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(6)))


def train(model, backend="aot_eager"):
    """One step, compiled afresh unless `backend` is None. Returns the gradients."""
    torch.compiler.reset()
    forward = torch.compile(model, backend=backend, fullgraph=True) if backend else model
    batch = torch.randn(4, 12, WIDTH, generator=torch.Generator().manual_seed(1))
    forward(batch).square().mean().backward()
    torch.optim.SGD(model.parameters(), lr=0.1).step()
    return [parameter.grad for parameter in model.parameters()]


def spy(module, name):
    return mock.patch.object(module, name, wraps=getattr(module, name))


@pytest.fixture(autouse=True)
def budget():
    # Without vector code, Inductor skips most of its slow trials of the C++ compiler.
    with (
        config.patch(activation_memory_budget=BUDGET),
        inductor_config.patch({"cpp.vec_isa_ok": False}),
    ):
        yield


@pytest.mark.parametrize(("backend", "exact"), [("inductor", False), ("aot_eager", True)])
def test_a_transformer_trains_with_our_solver_and_pytorchs_runtimes(backend, exact):
    # The first compile is needed only as far as PyTorch's solver.
    with (
        mock.patch.object(partitioners, "dp_knapsack", side_effect=RuntimeError("stop")) as theirs,
        pytest.raises(RuntimeError, match="stop"),
    ):
        train(transformer(), backend)
    memory, runtimes, _ = theirs.call_args.args
    with (
        config.patch(enable_autograd_cache=False),
        knapbench.use_solver(exact=exact),
        spy(_library, "choose") as ours,
        spy(partitioners, "dp_knapsack") as theirs,
    ):
        gradients = train(transformer(), backend)

    theirs.assert_not_called()
    ((solver, problem),) = (call.args for call in ours.call_args_list)
    assert solver == "core"
    assert problem.values == runtimes
    assert max(runtimes) > 1000
    assert 0 < problem.capacity < sum(problem.weights)
    shares = [weight / problem.capacity * BUDGET for weight in problem.weights]
    assert shares == pytest.approx(memory, abs=1e-4)
    torch.testing.assert_close(gradients, train(transformer(), backend=None))


def test_estimating_again_gives_the_same_runtimes():
    pairs = []

    def both(nodes, runtimes=_internals.runtimes):
        pairs.append((runtimes(nodes), runtimes(list(nodes))))
        return pairs[-1][0]

    with (
        knapbench.use_solver(),
        mock.patch.object(_internals, "runtimes", both),
        spy(_internals, "estimate_runtimes") as estimate,
    ):
        train(transformer())
    ((taken, estimated),) = pairs
    estimate.assert_called_once()
    assert taken == estimated
    assert max(estimated) > 1000


def test_the_exact_plan_keeps_to_a_budget_that_rounding_passes(program, tmp_path, caplog):
    with knapbench.capture(tmp_path) as paths:
        train(transformer())
    instance = json.loads(paths[0].read_text())
    (plan,) = program("solve", paths[0], "--scale", "exact", "--json")
    short = (plan["weight"] - 0.5) / instance["total_bytes"]
    (plan,) = program("solve", paths[0], "--scale", "exact", "--budget", short, "--json")

    def bytes_saved(exact):
        with knapbench.use_solver(exact=exact), spy(_library, "choose") as ours:
            train(transformer())
        saved, _ = _library.choose(*ours.call_args.args)
        return sum(instance["bytes"][index] for index in saved)

    with config.patch(activation_memory_budget=short), caplog.at_level(logging.INFO, "knapbench"):
        assert bytes_saved(exact=False) > plan["capacity"]
        assert bytes_saved(exact=True) == plan["weight"] <= plan["capacity"]
    assert f"in {plan['weight']} of {plan['capacity']} bytes" in caplog.text


def test_it_works_under_torch_trace(monkeypatch):
    handler = logging.handlers.BufferingHandler(capacity=10**6)
    monkeypatch.setattr(torch._logging._internal.trace_log, "handlers", [handler])
    with knapbench.use_solver(), spy(_library, "choose") as ours:
        train(mlp())
    ours.assert_called_once()
    assert any("activation_memory_budget" in (record.payload or "") for record in handler.buffer)


def test_everything_comes_back():
    choose = partitioners.choose_saved_values_set
    restore = knapbench.use_solver("greedy")
    outer = config.activation_memory_budget_solver
    assert "greedy" in outer.uuid()
    with pytest.raises(KeyError), knapbench.use_solver():
        assert config.activation_memory_budget_solver != outer
        assert config.activation_memory_budget_solver.exact
        raise KeyError
    assert config.activation_memory_budget_solver is outer
    assert partitioners.choose_saved_values_set is not choose
    restore.close()
    with pytest.raises(ValueError, match="no solver named 'cor'; choose from .*core"):
        knapbench.use_solver("cor")
    assert config.activation_memory_budget_solver == "dp"
    assert partitioners.choose_saved_values_set is choose


def test_the_compile_cache_tells_settings_apart_and_capture_gets_past_it(tmp_path, monkeypatch):
    model = mlp()

    def solves(*arguments, **options):
        with knapbench.use_solver(*arguments, **options), spy(_library, "choose") as ours:
            train(copy.deepcopy(model), "inductor")
        return ours.call_count

    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "cache"))
    counters.clear()
    train(copy.deepcopy(model), "inductor")
    assert [solves(), solves(exact=False), solves("greedy")] == [1, 1, 1]
    with config.patch(activation_memory_budget_runtime_estimator="testing"):
        assert solves() == 1
    assert solves() == 0
    assert counters["aot_autograd"]["autograd_cache_hit"] == 1
    with knapbench.capture(tmp_path) as paths:
        assert solves() == 1
    assert len(paths) == 1


@pytest.mark.skipif(
    not hasattr(custom_graph_pass, "CustomRuntimeEstimator"), reason="2.10 takes only names"
)
def test_the_compile_cache_tells_custom_estimators_apart():
    class Estimator(custom_graph_pass.CustomRuntimeEstimator):
        def __init__(self, cost):
            self.cost = cost

        def __call__(self, node):
            return self.cost

        def uuid(self):
            return self.cost

    def costs_seen(cost):
        with (
            config.patch(activation_memory_budget_runtime_estimator=Estimator(cost)),
            knapbench.use_solver(),
            spy(_library, "choose") as ours,
        ):
            train(mlp(), "inductor")
        return {value for call in ours.call_args_list for value in call.args[1].values}

    assert [costs_seen(2), costs_seen(3), costs_seen(2)] == [{2}, {3}, set()]


def test_capture_saves_pytorchs_knapsack_and_changes_nothing(tmp_path):
    dispatcher = getattr(partitioners, _internals.KNAPSACK_CALLER)
    with spy(partitioners, "dp_knapsack") as theirs:
        train(transformer())
        (tmp_path / "my model-1.json").write_text("kept")
        with knapbench.capture(tmp_path, "my model") as paths:
            train(transformer())
    plain, captured = theirs.call_args_list
    assert captured == plain
    assert getattr(partitioners, _internals.KNAPSACK_CALLER) is dispatcher
    assert config.enable_autograd_cache

    assert paths == [tmp_path / "my model-2.json"]
    assert (tmp_path / "my model-1.json").read_text() == "kept"
    instance = json.loads(paths[0].read_text())
    assert (instance["memory"], instance["runtime"], instance["max_memory"]) == plain.args
    assert instance["random"] == []
    shares = [size / instance["total_bytes"] for size in instance["bytes"]]
    assert shares == pytest.approx(instance["memory"], rel=1e-12)
    assert instance["bytes"][instance["names"].index("addmm")] == 4 * 12 * 3 * WIDTH * 4


def test_capture_says_why_it_met_nothing(tmp_path):
    with (
        pytest.warns(UserWarning, match="met no knapsack"),
        config.patch(activation_memory_budget=1),
        knapbench.capture(tmp_path),
    ):
        train(mlp())
