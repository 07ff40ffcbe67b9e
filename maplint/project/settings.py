"""Settings files and command-line options, layered to give one frozen `Settings`."""

import os
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from maplint.kernel_launch import KernelLaunch
from maplint.project import launches, paths, patterns
from maplint.project.errors import UsageError, blame, unknown
from maplint.project.options import OPTIONS, Context, read_patterns

VERSION = 1
FILE_NAMES = ("maplint.toml", "pyproject.toml")

Layer = Mapping[str, Any]  # checked values, by the names of their options


class Settings(NamedTuple):
    rules: frozenset[str]
    severity: Mapping[str, str] = {}
    flags: tuple[str, ...] = ()
    prelude: tuple[str, ...] = ()  # as flags
    variants: tuple[tuple[str, ...], ...] = ()  # the flags of each; with none, maplint chooses them
    build_dir: str | None = None
    cpu: str | None = None
    device: str | None = None
    local_size: tuple[int, int, int] | None = None
    kernels: tuple[KernelLaunch, ...] = ()
    exclude: tuple[patterns.Pattern, ...] = ()
    force_exclude: bool = False
    # The rest apply to a whole run.
    format: str | None = None
    output: str | None = None
    color: str = "auto"
    all_notes: bool = False
    fail_on: str = "warning"
    baseline: str | None = None
    write_baseline: str | None = None
    profile: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    fix: bool = False
    diff: bool = False
    unsafe_fixes: bool = False
    jobs: int | None = None
    shard: tuple[int, int] | None = None
    timeout: int = 30
    no_cache: bool = False

    def under(self, layer: Layer) -> "Settings":
        """These settings with a layer on top. Flags, patterns and severities add up; other values are replaced."""
        rest = dict(layer)
        return self._replace(
            rules=(rest.pop("select", self.rules) | rest.pop("extend-select", set())) - rest.pop("ignore", set()),
            severity={**self.severity, **rest.pop("severity", {})},
            flags=self.flags + rest.pop("include-dir", ()) + rest.pop("define", ()) + rest.pop("extra-arg", ()),
            exclude=self.exclude + rest.pop("exclude", ()),
            **{name.replace("-", "_"): value for name, value in rest.items()},
        )


class SettingsFile(NamedTuple):
    path: str
    layer: Layer
    overrides: tuple[tuple[tuple[patterns.Pattern, ...], Layer], ...]

    def layers(self, path: str | None, matcher: patterns.Matcher) -> list[Layer]:
        return [self.layer, *(layer for picked, layer in self.overrides if path and matcher.covers(picked, path))]


def read_layer(table: Mapping[str, Any], context: Context, prefix: str = "") -> Layer:
    """Checks the values of options. The prefix is how their names are written in an error."""
    long_names = {option.short[1]: name for name, option in OPTIONS.items() if option.short}
    layer = {}
    for key, value in table.items():
        if key == "kernels":
            raise UsageError("[[kernels]] stands only at the top level of a settings file")
        if (name := long_names.get(key, key)) not in OPTIONS:
            raise unknown("setting", key, [*OPTIONS, "kernels", "overrides", "version"])
        if name in layer:
            raise UsageError(f"`{name}` is set twice, once by its short name")
        with blame(prefix + key):
            layer[name] = OPTIONS[name].read(value, context)
    return layer


def load(path: str, rules: Collection[str]) -> SettingsFile | None:
    """Reads a settings file. None for a pyproject.toml with no table for maplint."""
    with blame(paths.relative(path)):
        data = paths.read(path)
        shared = os.path.basename(path) == "pyproject.toml"
        if shared and b"maplint" not in data.replace(b"\0", b""):
            return None
        import tomli

        table = tomli.loads(data.decode("utf-8-sig"))
        if shared or list(table) == ["tool"]:
            tools = table.get("tool")
            if not isinstance(tools, dict) or "maplint" not in tools:
                return None
            table = _table(tools["maplint"], "tool.maplint")
        return _read(path, table, Context(os.path.dirname(path), rules))


def _read(path: str, table: dict[str, Any], context: Context) -> SettingsFile:
    if (version := table.pop("version", VERSION)) != VERSION:
        raise UsageError(f"this release reads settings of version {VERSION}, not {version!r}")
    if not isinstance(overrides := table.pop("overrides", []), list):
        raise UsageError("write each override under [[overrides]], with two pairs of brackets")
    if not isinstance(kernels := table.pop("kernels", []), list):
        raise UsageError("write each launch under [[kernels]], with two pairs of brackets")
    with blame("kernels"):
        stated = tuple(launches.from_table(_table(each, "each one")) for each in kernels)
    layer = {**read_layer(table, context), "kernels": stated}
    for name in layer.keys() & {"output", "write-baseline"}:
        if not may_write(context.folder, layer[name]):
            raise UsageError(f"{name}: the file must lie under this folder, and in no hidden one; or pass --{name}")
    with blame("overrides"):
        return SettingsFile(path, layer, tuple(_override(_table(each, "an override"), context) for each in overrides))


def may_write(folder: str, path: str) -> bool:
    """A settings file is untrusted, so it may not point at the user's other files or at .git."""
    folder, (parent, name) = os.path.realpath(folder), os.path.split(os.path.realpath(path))
    return paths.within(parent, folder) and "/." not in "/" + parent[len(folder) :] and name != ".git"


def _override(table: dict[str, Any], context: Context) -> tuple[tuple[patterns.Pattern, ...], Layer]:
    if "paths" not in table:
        raise UsageError("each one needs `paths`, a list of patterns")
    picked = read_patterns(table.pop("paths"), context)
    layer = read_layer(table, context)
    for name in layer:
        if not OPTIONS[name].per_path:
            raise UsageError(f"`{name}` cannot differ from path to path")
    return picked, layer


def _table(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"{what} must be a table")
    return value
