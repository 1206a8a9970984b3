"""Shows a thread's watcher the calls of modules, compiled graphs, `backward` and optimizers.

These functions may run while Dynamo is looking for frames to compile. It must pass over theirs and
the watcher's, and still compile the user's code that they call.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import Any

import torch
from torch.optim.optimizer import (
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
)

from .. import _internals
from .._internals import Function, uncompiled, uncompiled_frame
from . import blocks
from .graphs import Compiled, Request
from .step import Part
from .watcher import Watcher


class _Current(threading.local):
    watcher: Watcher | None = None


_current = _Current()


def _listening() -> Watcher | None:
    watcher = _current.watcher
    if not watcher or watcher.is_inside or _internals.is_tracing() or _internals.is_transforming():
        return None
    return watcher


@uncompiled
def _enter_module(module: Any, given: Any) -> Part | None:
    watcher = _listening()
    return watcher.enter_module(module, given) if watcher else None


_leave, _abandon = uncompiled(Watcher.leave), uncompiled(Watcher.abandon)
_recomputed = uncompiled(blocks.recomputed)


def _module_call(original: Function) -> Function:
    @wraps(original)
    @uncompiled_frame
    def call(module: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if torch.compiler.is_dynamo_compiling():
            return original(module, *arguments, **keywords)
        watcher, given = _current.watcher, (arguments, keywords)
        if not watcher or watcher.is_inside or not (part := _enter_module(module, given)):
            return original(module, *arguments, **keywords)
        try:
            if part.is_recomputed:
                result = _recomputed(original, module, given, watcher.step, part)
            else:
                result = original(module, *arguments, **keywords)
        except BaseException:
            _abandon(watcher, part)
            raise
        _leave(watcher, part, result)
        return result

    return call


def _followed(compiled: Compiled) -> Function:
    @wraps(compiled.run)
    def run(*inputs: Any) -> Any:
        watcher = _listening()
        part = watcher.enter_graph(compiled.plan, inputs) if watcher else None
        try:
            outputs = list(compiled.run(*inputs))
            for logits in reversed(compiled.logits):
                logits.attach(outputs, inputs)
        except BaseException:
            if watcher and part:
                watcher.abandon(part)
            raise
        if watcher and part:
            watcher.leave(part, outputs)
        return outputs

    return run


def _compile(original: Function, module: Any, inputs: Any, **options: Any) -> Any:
    watcher = _current.watcher
    is_dynamos = _internals.is_tracing() and isinstance(module, torch.fx.GraphModule)
    if watcher:
        watcher.has_compiled = True
    if not watcher or watcher.is_inside or not is_dynamos:
        return original(module, inputs, **options)
    compiled = watcher.compile(Request(original, module, inputs, options))
    plan, setting = compiled.plan, watcher.limit.setting

    def holds() -> bool:
        now = _current.watcher
        return not now or (now.limit.setting == setting and now.allows(plan))

    _internals.recompile_unless(holds, "knapbench.fit has another plan for it")
    return _followed(compiled)


@uncompiled
def _backward(original: Function, *arguments: Any, **keywords: Any) -> Any:
    watcher = _listening()
    if not watcher:
        return original(*arguments, **keywords)
    roots, _, is_retained, makes_graph, *_ = arguments
    watcher.before_backward(roots)
    try:
        result = original(*arguments, **keywords)
    except BaseException:
        watcher.drop_step()
        raise
    # A gradient penalty asks for gradients in the middle of its forward pass.
    ends_step = keywords.get("accumulate_grad", False) or not makes_graph
    watcher.after_backward(is_retained=is_retained, ends_step=ends_step)
    return result


def _start_profiler(original: Function, *arguments: Any, **keywords: Any) -> Any:
    if (watcher := _current.watcher) and watcher.step:
        watcher.step.give_way()
    return original(*arguments, **keywords)


def _optimizer_hook(watcher: Watcher, tell: Callable[[Any], None]) -> Function:
    @uncompiled
    def hook(optimizer: Any, *_: Any) -> None:
        if _listening() is watcher:
            tell(optimizer)

    return hook


REPLACEMENTS = (
    _internals.replace_module_call(_module_call),
    _internals.replace_graph_compiler(_compile),
    _internals.replace_backward(_backward),
    _internals.replace_profiler_start(uncompiled(_start_profiler)),
)


@contextmanager
def following(watcher: Watcher) -> Iterator[None]:
    with ExitStack() as stack:
        for replacement in REPLACEMENTS:
            stack.enter_context(replacement)
        stack.enter_context(_internals.keeping_compiled_versions())
        if watcher.limit.is_total:
            before = _optimizer_hook(watcher, watcher.before_optimizer)
            after = _optimizer_hook(watcher, lambda _: watcher.after_optimizer())
            stack.enter_context(register_optimizer_step_pre_hook(before))
            stack.enter_context(register_optimizer_step_post_hook(after))
        outer, _current.watcher = _current.watcher, watcher
        stack.callback(setattr, _current, "watcher", outer)
        stack.callback(watcher.drop_step)
        yield
        watcher.finish()
