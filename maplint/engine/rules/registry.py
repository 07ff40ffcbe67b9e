"""Finds the rules. The built-in ones use the same entry point as third-party rules."""

import importlib
import os
import sys
from collections.abc import Iterator
from functools import cache
from types import ModuleType
from typing import NamedTuple, get_args, get_type_hints

from maplint.api import File, Kernel, Loop, Rule, Threads
from maplint.engine.cache import installation
from maplint.project.errors import UsageError
from maplint.results import RuleInfo


class Registered(NamedTuple):
    rule: Rule
    subjects: tuple[type, ...]  # what it is called with
    info: RuleInfo


@cache
def rules() -> dict[str, Registered]:
    found: dict[str, Registered] = {}
    for name in installation.rule_modules():
        try:
            for module in _modules(name):
                for rule in [value for value in vars(module).values() if isinstance(value, Rule)]:
                    if found.setdefault(rule.name, _register(rule)).rule is not rule:
                        raise UsageError(f"another rule is already called `{rule.name}`")
        except Exception as error:
            raise UsageError(f"cannot load the rules of `{name}`: {type(error).__name__}: {error}") from error
    return dict(sorted(found.items()))


def _modules(name: str) -> Iterator[ModuleType]:
    yield (module := importlib.import_module(name))
    for folder in getattr(module, "__path__", ()):
        for entry in sorted(os.listdir(folder)):
            is_module = entry.endswith(".py") or os.path.isfile(os.path.join(folder, entry, "__init__.py"))
            if is_module and not entry.startswith(("__", ".")):
                yield from _modules(f"{name}.{entry.removesuffix('.py')}")


def _register(rule: Rule) -> Registered:
    hint = next((hint for name, hint in get_type_hints(rule.check).items() if name != "return"), None)
    subjects = get_args(hint) or (hint,)
    if not set(subjects) <= {File, Kernel, Loop, Threads}:
        raise TypeError(f"annotate the parameter of `{rule.name}` with Loop, Kernel, Threads, File or a union of them")
    page = (sys.modules[rule.check.__module__].__doc__ or rule.name).strip()
    return Registered(rule, subjects, RuleInfo(rule.name, str(rule.severity), rule.default, page))
