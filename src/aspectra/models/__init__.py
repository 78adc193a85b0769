"""The six families. Each is imported on demand, since they need PyTorch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from aspectra.errors import AspectraError, did_you_mean, require

if TYPE_CHECKING:
    from aspectra.models.base import Model

FAMILIES = {
    "span": "SpanModel",
    "gcae": "GCAE",
    "bigcn": "BiGCN",
    "rgat": "RGAT",
    "sdrn": "SDRN",
    "synfue": "SynFue",
}


def family(name: str) -> type[Model[Any, Any]]:
    if name not in FAMILIES:
        raise AspectraError(
            f"There is no model family {name!r}. The families are {', '.join(FAMILIES)}."
            + did_you_mean(name, FAMILIES)
        )
    require("train", "torch", "transformers")
    model: type[Model[Any, Any]] = getattr(import_module(f"{__name__}.{name}"), FAMILIES[name])
    return model
