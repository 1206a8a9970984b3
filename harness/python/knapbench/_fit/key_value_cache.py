"""Hugging Face's models return each layer's keys and values, even in training.

They are twice what a checkpoint holds, and a compiled graph gives each a gradient of zeroes. So
their default is off while a model trains, as it is under `gradient_checkpointing_enable`.
"""

from typing import Any


def settings_of(model: Any) -> list[Any]:
    found = {id(each): each for module in model.modules() if (each := vars(module).get("config"))}
    return [each for each in found.values() if hasattr(each, "use_cache")]


def turn_off(settings: list[Any]) -> list[Any]:
    """Returns those that were on."""
    were_on = [each for each in settings if each.use_cache is True]
    for each in were_on:
        each.use_cache = False
    return were_on


def turn_on(settings: list[Any]) -> None:
    while settings:
        settings.pop().use_cache = True
