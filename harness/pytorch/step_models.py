"""The models of the suite `training`. Each takes a batch, and returns its loss or what holds that.

The weights are random, since memory and time do not depend on them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

VOCABULARY = 256
REAL_VOCABULARY = 32000
WIDTH = 128
HEADS = 4
HIDDEN = 344
SEQUENCE = 256


class Settings(NamedTuple):
    layers: int | None = None  # None: the suite's
    batch: int | None = None
    dropout: float = 0.0
    checkpointed: bool = False  # torch.utils.checkpoint around each layer


class Stack(nn.ModuleList):  # type: ignore[misc]
    def __init__(self, make: Callable[[], Any], count: int, checkpointed: bool) -> None:
        super().__init__(make() for _ in range(count))
        self.checkpointed = checkpointed

    def forward(self, x: Any) -> Any:
        for layer in self:
            x = checkpoint(layer, x, use_reentrant=False) if self.checkpointed else layer(x)
        return x


class LlamaLayer(nn.Module):  # type: ignore[misc]
    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.attention_norm, self.mlp_norm = nn.RMSNorm(WIDTH), nn.RMSNorm(WIDTH)
        self.query, self.key, self.value, self.mix = (
            nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(4)
        )
        self.gate, self.up = (nn.Linear(WIDTH, HIDDEN, bias=False) for _ in range(2))
        self.down = nn.Linear(HIDDEN, WIDTH, bias=False)
        self.dropout = nn.Dropout(dropout) if dropout else nn.Identity()

    def forward(self, x: Any) -> Any:
        normed = self.attention_norm(x)
        heads = [
            project(normed).unflatten(-1, (HEADS, -1)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        ]
        attended = functional.scaled_dot_product_attention(*heads, is_causal=True)
        x = x + self.dropout(self.mix(attended.transpose(1, 2).flatten(2)))
        normed = self.mlp_norm(x)
        return x + self.dropout(self.down(functional.silu(self.gate(normed)) * self.up(normed)))


class Bottleneck(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()

        def convolution(before: int, after: int, size: int) -> list[Any]:
            return [
                nn.Conv2d(before, after, size, padding="same", bias=False),
                nn.GroupNorm(4, after),
            ]

        narrow = width // 4
        self.branch = nn.Sequential(
            *convolution(width, narrow, 1),
            nn.ReLU(),
            *convolution(narrow, narrow, 3),
            nn.ReLU(),
            *convolution(narrow, width, 1),
            nn.Dropout(dropout) if dropout else nn.Identity(),
        )

    def forward(self, x: Any) -> Any:
        return functional.relu(x + self.branch(x))


class Classifier(nn.Sequential):  # type: ignore[misc]
    def forward(self, inputs: Any, labels: Any) -> Any:
        return functional.cross_entropy(super().forward(inputs).flatten(0, -2), labels.flatten())


class CausalModel(nn.Module):  # type: ignore[misc]
    """One of Hugging Face's."""

    def __init__(self, config: Any, checkpointed: bool = False) -> None:
        import transformers

        super().__init__()
        config.use_cache = False
        self.model = transformers.AutoModelForCausalLM.from_config(config).train()
        if checkpointed:
            self.model.gradient_checkpointing_enable({"use_reentrant": False})
            self.model.disable_input_require_grads()  # its hook would break the graph

    def forward(self, tokens: Any, labels: Any) -> Any:
        return self.model(input_ids=tokens, labels=labels).loss


Built = tuple[Any, tuple[Any, ...]]


def tokens(batch: int) -> tuple[Any, ...]:
    return tuple(torch.randint(VOCABULARY, (batch, SEQUENCE)) for _ in range(2))


def llama(settings: Settings) -> Built:
    model = Classifier(
        nn.Embedding(VOCABULARY, WIDTH),
        Stack(lambda: LlamaLayer(settings.dropout), settings.layers or 8, settings.checkpointed),
        nn.RMSNorm(WIDTH),
        nn.Linear(WIDTH, VOCABULARY, bias=False),
    )
    return model, tokens(settings.batch or 16)


def resnet(settings: Settings) -> Built:
    width, classes, batch = 64, 10, settings.batch or 16
    model = Classifier(
        nn.Conv2d(3, width, 3, padding=1),
        Stack(
            lambda: Bottleneck(width, settings.dropout), settings.layers or 8, settings.checkpointed
        ),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(width, classes),
    )
    return model, (torch.randn(batch, 3, 32, 32), torch.randint(classes, (batch,)))


def hugging_face_llama(settings: Settings) -> Built:
    import transformers

    config = transformers.LlamaConfig(
        vocab_size=VOCABULARY,
        hidden_size=WIDTH,
        intermediate_size=HIDDEN,
        num_hidden_layers=settings.layers or 12,
        num_attention_heads=HEADS,
        attention_dropout=settings.dropout,
    )
    return CausalModel(config, settings.checkpointed), tokens(settings.batch or 8)


def hugging_face_gpt2(settings: Settings) -> Built:
    import transformers

    config = transformers.GPT2Config(
        vocab_size=VOCABULARY,
        n_positions=SEQUENCE,
        n_embd=WIDTH,
        n_layer=settings.layers or 6,
        n_head=HEADS,
        bos_token_id=0,
        eos_token_id=0,
        **dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), settings.dropout),
    )
    model = CausalModel(config, settings.checkpointed)
    model.model.loss_type = (
        "ForCausalLM"  # or it logs that it has chosen this, which breaks the graph
    )
    return model, tokens(settings.batch or 8)


class StockCall(nn.Module):  # type: ignore[misc]
    """Returns all that Hugging Face's model does, the logits too."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Any) -> Any:
        return self.model(input_ids=tokens, labels=tokens)


def hugging_face_stock(settings: Settings) -> Built:
    """With a real vocabulary and dropout, and nothing changed to suit the compiler."""
    import transformers

    config = transformers.LlamaConfig(
        vocab_size=REAL_VOCABULARY,
        hidden_size=2 * WIDTH,
        intermediate_size=2 * HIDDEN,
        num_hidden_layers=settings.layers or 8,
        num_attention_heads=2 * HEADS,
        num_key_value_heads=HEADS // 2,
        attention_dropout=0.1,
        tie_word_embeddings=True,
    )
    model = transformers.AutoModelForCausalLM.from_config(config).train()
    if settings.checkpointed:
        model.gradient_checkpointing_enable()
    return StockCall(model), (torch.randint(REAL_VOCABULARY, (settings.batch or 4, SEQUENCE)),)


MODELS = {
    "hf-stock": hugging_face_stock,
    "llama": llama,
    "hf-llama": hugging_face_llama,
    "hf-gpt2": hugging_face_gpt2,
    "resnet": resnet,
}


def build(name: str, settings: Settings) -> Built:
    """The model and its batch, with the same weights each time."""
    torch.manual_seed(0)
    return MODELS[name](settings)
