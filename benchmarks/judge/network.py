"""The judge's network in torch, for training. `remnant_core.judge` runs the same sums in numpy."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from remnant_core.judge import layers
from remnant_core.judge.eight_bit import rounded
from remnant_core.judge.layers import HEADS, MOST_PIECES
from remnant_core.judge.network import GLANCE
from remnant_core.judge.pretrained import WIDTH, Pretrained

RANK = 16
torch.backends.quantized.engine = "fbgemm"


def tensors(*arrays: np.ndarray) -> list[Tensor]:
    return [torch.from_numpy(array.copy()) for array in arrays]


def _packed(levels: Tensor, scales: Tensor) -> torch.ScriptObject:
    whole = torch._make_per_channel_quantized_tensor(levels.contiguous(), scales, torch.zeros(len(levels)).long(), 0)
    return torch.ops.quantized.linear_prepack(whole, None)


def _product(rows: Tensor, packed: torch.ScriptObject) -> Tensor:
    scales = rows.abs().amax(1, keepdim=True) + 1e-20
    return torch.ops.quantized.linear_dynamic(rows / scales, packed, False).mul_(scales)


class _EightBit(torch.autograd.Function):
    """Rounds as the service does, and its gradients likewise, which halves the time of both."""

    @staticmethod
    def forward(context: Any, rows: Tensor, tuned: "Tuned") -> Tensor:
        context.tuned = tuned
        return _product(rows, tuned.onward)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _product(gradient * context.tuned.scales, context.tuned.back), None


class Tuned(nn.Module):
    """A pretrained map, and a change to it of low rank (LoRA, Hu et al.)."""

    def __init__(self, weight: np.ndarray, bias: np.ndarray) -> None:
        super().__init__()
        levels, self.scales, self.bias = tensors(*rounded(weight), bias)
        self.onward, self.back = _packed(levels, self.scales), _packed(levels.T, torch.ones(weight.shape[1]))
        self.down = nn.Parameter(torch.randn(RANK, weight.shape[1]) * weight.shape[1] ** -0.5)
        self.up = nn.Parameter(torch.zeros(weight.shape[0], RANK))

    def forward(self, rows: Tensor) -> Tensor:
        return _EightBit.apply(rows, self).add_(self.bias).addmm_(rows @ self.down.T, self.up.T)


class Layer(nn.Module):
    def __init__(self, pretrained: Pretrained, number: int) -> None:
        super().__init__()
        for name, joined in layers.MAPS.items():
            self.add_module(name, Tuned(*layers.weight_and_bias(pretrained, number, joined)))
        self.norms = [tensors(*layers.weight_and_bias(pretrained, number, [name])) for name in layers.NORMS]
        self.queries, self.keys = tensors(*layers.distance_tables(pretrained, number))

    def forward(self, rows: Tensor, padding: Tensor) -> Tensor:
        count, size = padding.shape
        queries, keys, values = self.attend(rows).view(count, size, 3, HEADS, -1).permute(2, 3, 0, 1, 4).contiguous()
        near, at = slice(MOST_PIECES - size, MOST_PIECES + size), torch.arange(size)
        distance = (at[:, None] - at + size).expand(HEADS, count, size, size)
        by_query = (queries.flatten(1, 2) @ self.keys[:, :, near]).view(HEADS, count, size, -1)
        by_key = (keys.flatten(1, 2) @ self.queries[:, :, near]).view(HEADS, count, size, -1)
        scores = queries @ keys.mT + by_query.gather(3, distance) + by_key.gather(3, distance.mT).mT
        shares = (scores * layers.SCALE - 1e4 * padding[:, None]).softmax(-1)
        attended = (shares @ values).permute(1, 2, 0, 3).reshape(-1, WIDTH)
        rows = functional.layer_norm(rows + self.mix(attended), [WIDTH], *self.norms[0], 1e-7)
        widened = functional.gelu(self.widen(rows))
        return functional.layer_norm(rows + self.narrow(widened), [WIDTH], *self.norms[1], 1e-7)


class Network(nn.Module):
    """Gives two logits, "ends" and "lasts": once at a glance, from the first layers, and once from all."""

    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__()
        self.pretrained = pretrained
        self.norm = tensors(*(pretrained[f"deberta.embeddings.LayerNorm.{part}"] for part in ("weight", "bias")))
        self.layers = nn.ModuleList(Layer(pretrained, number) for number in range(layers.LAYERS))
        self.glance = nn.Sequential(nn.Linear(WIDTH, 128), nn.GELU(), nn.Linear(128, 2))
        self.verdict = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 2))
        # The verdict starts from what the model knows already: contradiction, against the other two relations.
        pooling, bias, relations = tensors(
            *(pretrained[name] for name in ("pooler.dense.weight", "pooler.dense.bias", "classifier.weight"))
        )
        self.verdict[0].load_state_dict({"weight": pooling, "bias": bias})
        self.verdict[0].requires_grad_(False)
        self.verdict[2].weight.data[0] = (relations[2] - relations[:2].mean(0)) / 2

    def forward(self, texts: list[list[int]]) -> tuple[Tensor, Tensor]:
        size = max(map(len, texts))
        ids = [number for text in texts for number in text + [0] * (size - len(text))]
        padding = torch.tensor(ids).view(len(texts), size) == 0
        rows = functional.layer_norm(*tensors(self.pretrained.words(ids)), [WIDTH], *self.norm, 1e-7)
        for number, layer in enumerate(self.layers, 1):
            rows = layer(rows, padding)
            if number == GLANCE:
                kept = rows.view(len(texts), size, -1) * ~padding[..., None]
                glance = self.glance(kept.sum(1) / (~padding).sum(1, keepdim=True))
        return glance, self.verdict(rows[::size])
