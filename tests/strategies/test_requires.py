"""`requires` holds text, which the import contracts cannot see."""

import pkgutil
from types import ModuleType

from hedgerow import BotorchStrategy
from hedgerow.plugins import registry


def test_the_strategies_require_only_public_names_of_the_platform():
    names = {name for each in registry.registered("strategy") for name in registry.find("strategy", each.name).requires}
    for name in names - set(BotorchStrategy.requires):
        if name.startswith("hedgerow."):
            assert name.rpartition(".")[0] in ("hedgerow", "hedgerow.numerics")
            assert not isinstance(pkgutil.resolve_name(name), ModuleType), name
