"""The papers' experiments: a plan for each family, a runner, and tables of what it measured."""

from importlib import import_module

from aspectra.errors import AspectraError, did_you_mean
from aspectra.models import FAMILIES
from aspectra.reproduction.plan import Plan

PUBLISHED = [name for name in FAMILIES if name != "span"]


def find_plan(family: str) -> Plan:
    """The `PLAN` of the module that is named after the family."""
    if family not in PUBLISHED:
        raise AspectraError(
            f"There is no paper to reproduce for {family!r}. Choose from {', '.join(PUBLISHED)}."
            + did_you_mean(family, PUBLISHED)
        )
    found: Plan = import_module(f"{__name__}.{family}").PLAN
    return found
