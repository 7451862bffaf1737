"""One Profile subclass a file. A new file here joins the contract suite."""

import pkgutil
from importlib import import_module

from tests.rig.profile import Profile


def _load(name):
    module = import_module(f"{__name__}.{name}")
    (kind,) = (
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Profile)
        and value.__module__ == module.__name__
    )
    kind.name = name
    return kind()


PROFILES = {module.name: _load(module.name) for module in pkgutil.iter_modules(__path__)}
