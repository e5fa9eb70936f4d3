"""Each module's `populate(world)` puts something behind its part's routes, and gives their parameters by regex."""

import importlib
import pkgutil
import re


def populate_every_part(world):
    by_route = {}
    for part in pkgutil.iter_modules(__path__):
        by_route |= importlib.import_module(f"{__name__}.{part.name}").populate(world)
    return by_route


def values_for(route, by_route):
    return {
        name: value for pattern, own in by_route.items() if re.search(pattern, route) for name, value in own.items()
    }
