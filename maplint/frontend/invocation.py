"""Invokes clang on one file, with its guesses and any precompiled headers or modules that it can share."""

from collections.abc import Mapping, Sequence
from functools import partial

from maplint.frontend.includes.include_graph import IncludeGraph
from maplint.frontend.lex.files import Files, Text
from maplint.frontend.libclang.diagnostics import TOO_MANY_BRACKETS
from maplint.frontend.libclang.limits import Unreadable, too_many_brackets
from maplint.frontend.libclang.translation_unit import TranslationUnit
from maplint.frontend.recovery.assumptions import PRELUDE, Guesses, joined
from maplint.frontend.reuse import intrinsics
from maplint.frontend.reuse.modules import Modules
from maplint.frontend.reuse.precompiled import PchCache
from maplint.frontend.vendors import declarations as vendors
from maplint.project.templates import is_template
from maplint.source import suffixes
from maplint.source.lexer import TokenStream, blanked


class Invocation:
    """`store` and `modules` are None where files share no work. Each is dropped if it does not suit the file."""

    def __init__(
        self, graph: IncludeGraph, files: Files, store: PchCache | None, modules: Modules | None, light: bool
    ) -> None:
        """`light` allows the trimmed `immintrin.h`."""
        self._graph, self._command, self._files = graph, graph.command, files
        self._store = None if self._command.opencl or self._command.forced else store
        self._modules = None if self._command.opencl else modules
        self._is_light = light and not self._command.opencl

    def overlay(self, path: str, data: bytes, guesses: Guesses) -> dict[str, bytes]:
        """What clang is to read in place of the disk. `data` stands for the main file."""
        found = (*self._command.forced, *(each.path for each in guesses.files))
        rewritten = (self._files.get(path) for path in found if is_template(path) or path.endswith(suffixes.OPENCL))
        overlay = {
            **self._files.unsaved,
            **{text.path: text.data for text in rewritten if text},
            **guesses.overlay(),
            **({intrinsics.HEADER: intrinsics.light_header()} if self._is_light else {}),
            path: data,
        }
        if self._command.opencl:
            overlay |= vendors.overlay(self._unit_texts(path, data, guesses))
        return overlay

    def _unit_texts(self, path: str, data: bytes, guesses: Guesses) -> dict[str, TokenStream]:
        """The project's files that the parse may read."""
        paths = [*(each.path for each in self._graph.project), *(each.path for each in guesses.files)]
        texts: dict[str, TokenStream] = {each: text for each in paths if (text := self._files.get(each))}
        if path not in texts or texts[path].data != data:
            texts[path] = TokenStream(data)
        return texts

    def stop_precompiling(self) -> None:
        self._store = None

    def translate(self, main: Text, data: bytes, guesses: Guesses, options: int) -> TranslationUnit:
        arguments = self._command.arguments(guesses.version)
        once = partial(self._once, main, arguments, self.overlay(main.path, data, guesses), guesses, options)
        try:
            flags = (*arguments, self._is_light)
            translation = self._modules.parse(self._graph, flags, once) if self._modules else once((), {})
        except Unreadable:
            if not self._store and not self._modules:
                raise
            self._store = self._modules = None
            return self.translate(main, data, guesses, options)
        if any(TOO_MANY_BRACKETS.match(error.message) for error in translation.errors):
            translation.close()
            raise too_many_brackets()
        if self._is_light and intrinsics.needs_full_header(translation):
            translation.close()
            self._is_light, self._store = False, None
            return self.translate(main, data, guesses, options)
        if translation.errors and not translation.has_modules:  # the next parse would have to be done twice too
            self._modules = None
        return translation

    def _once(
        self,
        main: Text,
        arguments: Sequence[str],
        overlay: dict[str, bytes],
        guesses: Guesses,
        options: int,
        more_arguments: Sequence[str],
        more_buffers: Mapping[str, bytes],
    ) -> TranslationUnit:
        arguments, overlay = [*arguments, *more_arguments], {**overlay, **more_buffers}
        prelude = guesses.prelude()
        found = self._store.find(self._graph, arguments, overlay, prelude) if self._store else None
        header, covered = found or (None, 0)
        overlay[main.path] = blanked(overlay[main.path][:covered]) + overlay[main.path][covered:]
        if header and prelude:
            overlay[PRELUDE] = joined(line for line in prelude if line not in header.prelude)
        firsts = [word for first in (vendors.HEADER, PRELUDE) if first in overlay for word in ("-include", first)]
        if self._command.opencl:  # a file that the flags put in front needs them too
            given = [*firsts, *arguments, *vendors.ARGUMENTS]
        else:
            given = [*arguments, *(header.arguments if header else ()), *firsts]
        translation = TranslationUnit(main, given, overlay, self._files, options)
        if header:
            header.attach_to(translation)
        if self._store:
            self._store.record_cost(self._graph, arguments, prelude, translation)
        return translation
