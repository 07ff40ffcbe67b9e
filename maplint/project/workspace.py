"""For any path: its project, its settings and its compile flags."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial

from maplint.project import paths, settings
from maplint.project.compilation import database, flags, target
from maplint.project.compilation.database import Configuration, Database
from maplint.project.errors import Problems
from maplint.project.gitignore import GitIgnore
from maplint.project.patterns import Matcher, Store
from maplint.project.settings import Layer, Settings, SettingsFile
from maplint.results import RuleInfo
from maplint.source import suffixes


class Workspace:
    """Reads each settings file and database once. Make a new one when they may have changed."""

    def __init__(
        self, rules: Mapping[str, RuleInfo], options: Layer, folders: Iterable[str] = (), store: Store | None = None
    ) -> None:
        """The options overrule every settings file. The folders are those that the user named or opened."""
        self.rules = rules
        self.problems = Problems()
        self.matcher = Matcher(store)
        self.gitignore = GitIgnore(self.matcher, self.problems)
        self._options = options
        self._defaults = Settings(frozenset(name for name, rule in rules.items() if rule.default))
        self._folders = sorted(folders, key=len)
        self._home = os.path.realpath(os.path.expanduser("~"))
        self._settings_file = cache(self._find_settings_file)
        self._folder_database = cache(self._find_database)
        self._databases: dict[tuple[str, str], Database] = {}
        self._settled = cache(partial(target.settled, problems=self.problems))
        self._root = cache(self._find_root)
        self.settings = cache(self._settings_of_file)

    def folder_settings(self, folder: str) -> Settings:
        """The settings of a folder, without the overrides for paths."""
        return self._settings(folder, None)

    def run_settings(self, targets: Sequence[str]) -> Settings:
        """The settings of a whole run: those of the folder that holds all its targets, or else of the working one."""
        return self.folder_settings(self._run_folder(targets))

    def origin(self, option: str, targets: Sequence[str]) -> str | None:
        """The settings file that gives an option of a whole run its value. None for the command line or a default."""
        file = self._settings_file(self._run_folder(targets))
        return file.path if file and option in file.layer and option not in self._options else None

    def root(self, path: str) -> str:
        """The top of a file's project. Its headers are looked for there, whichever files the run was given."""
        return self._root(os.path.dirname(path))

    def configurations(self, path: str) -> list[Configuration]:
        """Each distinct way in which a file is compiled. There is at least one."""
        own, found = self.settings(path), self._database_of(path)
        recorded = (found and found.configurations(path, self.root(path))) or [Configuration()]
        merged = ((flags.for_language(each.flags + own.flags, path) + own.prelude, each.complete) for each in recorded)
        return list(dict.fromkeys(Configuration(self._settled(each, own.cpu), complete) for each, complete in merged))

    def embedded_configuration(self, path: str) -> Configuration:
        """How the kernels in a host's strings are compiled. The flags of the host's own build do not reach them."""
        own = self.settings(path)
        return Configuration(flags.for_language(own.flags, path + suffixes.OPENCL[0]) + own.prelude)

    def has_entry(self, path: str) -> bool:
        """Whether the build compiles the file by itself."""
        found = self._database_of(path)
        return bool(found and found.has_entry(path))

    def unity_files(self, path: str) -> Sequence[str]:
        found = self._database_of(path)
        return found.unity_files(path) if found else ()

    def build_inputs(self) -> set[str]:
        """The files that the databases have led to so far."""
        return {path for each in self._databases.values() for path in each.inputs}

    def excluded(self, path: str, is_folder: bool = False) -> bool:
        """Whether the path is excluded, by its own settings or by those of a project around them."""
        folder = os.path.dirname(path)
        while not self.matcher.covers(self.folder_settings(folder).exclude, path, is_folder):
            if not (file := self._settings_file(folder)) or (folder := os.path.dirname(file.path)) == "/":
                return False
            folder = os.path.dirname(folder)
        return True

    def _run_folder(self, targets: Sequence[str]) -> str:
        common = os.path.commonpath(targets)
        return common if self._settings_file(common) else os.getcwd()

    def _settings_of_file(self, path: str) -> Settings:
        return self._settings(os.path.dirname(path), path)

    def _settings(self, folder: str, path: str | None) -> Settings:
        file = self._settings_file(folder)
        result = self._defaults
        for layer in [*(file.layers(path, self.matcher) if file else []), self._options]:
            result = result.under(layer)
        return result

    def _find_settings_file(self, folder: str) -> SettingsFile | None:
        for name in settings.FILE_NAMES:
            if os.path.isfile(path := os.path.join(folder, name)) and (file := settings.load(path, self.rules)):
                return file
        return self._settings_file(os.path.dirname(folder)) if folder != "/" else None

    def _database(self, path: str, tree: str) -> Database:
        if (path, tree) not in self._databases:
            self._databases[path, tree] = database.load(path, tree, self.problems)
        return self._databases[path, tree]

    def _database_of(self, path: str) -> Database | None:
        if build_dir := self.settings(path).build_dir:
            return self._database(database.named(build_dir), self.root(path))
        return self._folder_database(os.path.dirname(path))

    def _find_database(self, folder: str) -> Database | None:
        if found := database.find(folder, self.problems):
            return self._database(found, folder)
        is_top = folder == "/" or os.path.isdir(os.path.join(folder, ".git"))
        return None if is_top else self._folder_database(os.path.dirname(folder))

    def _find_root(self, folder: str) -> str:
        file = self._settings_file(folder)
        for root in (paths.repository(folder), file and os.path.dirname(file.path), os.getcwd(), *self._folders):
            # The home folder, or one above it, holds too much to be a project.
            if root and paths.within(folder, root) and not paths.within(self._home, root):
                return root
        return folder
