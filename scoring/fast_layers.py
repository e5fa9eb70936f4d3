"""Runs a model's float32 linear layers through oneDNN on x86 processors.

torch's default is MKL, which is half as fast on AMD's processors. The values differ only by rounding.
"""

from functools import cache, partial
from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

FEWEST_TOKENS = 16  # for fewer, as when generating, setting oneDNN up costs more than it saves


def accelerated(model: Any) -> Any:
    """The same model, for inference only. On other hardware it is left as it is."""
    for layer in model.modules() if _available() else ():
        if type(layer) in (torch.nn.Linear, Conv1D) and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
            weight = layer.weight.t() if type(layer) is Conv1D else layer.weight  # GPT-2 stores it transposed
            layer.forward = partial(_linear, weight, layer.bias)
    return model


def _linear(weight: torch.Tensor, bias: torch.Tensor | None, states: torch.Tensor) -> torch.Tensor:
    if states.shape[:-1].numel() < FEWEST_TOKENS:
        return torch.nn.functional.linear(states, weight, bias)
    return torch.ops.mkldnn._linear_pointwise(states, weight, bias, "none", [], "")


@cache
def _available() -> bool:
    """The operator is one that torch's compiler uses, and a later torch may change it."""
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return False
    try:
        return bool((_linear(torch.ones(1, 2), torch.ones(1), torch.ones(FEWEST_TOKENS, 2)) == 3).all())
    except (AttributeError, RuntimeError, TypeError):
        return False
