"""The handlers of the Language Server Protocol, one for each message."""

import asyncio
import logging
import os
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from lsprotocol import types
from pygls import uris
from pygls.exceptions import JsonRpcException

from maplint.engine import bugs
from maplint.engine.cache.store import Cache
from maplint.engine.rules.catalog import catalog
from maplint.project import discovery, settings
from maplint.project.compilation import database
from maplint.server import actions, hints, hover, lenses, markup, rows
from maplint.server.analyzer import Setup
from maplint.server.diagnostics import diagnostic
from maplint.server.document import Document
from maplint.server.documents import Documents
from maplint.server.editor import Editor
from maplint.server.session import Endpoint
from maplint.server.text import to_bytes

_POLL_INTERVAL = 1.0  # seconds
_HOVER_WAIT = 1.0
_SETTINGS_WAIT = 2.0  # for the editor's first answer, before files are analysed without it
_FIX_ALL = "source.fixAll.maplint"
_WATCHED = [*(f"*{suffix}" for suffix in discovery.LINTED), *settings.FILE_NAMES, *database.FILE_NAMES]
_UNTITLED = {"c": ".c", "opencl": ".cl"}  # the ending that a buffer with no file gets


class Server:
    def __init__(self) -> None:
        self._lsp = Endpoint()
        self._documents = Documents(catalog(Cache(None)), lambda *news: self._editor.analysed(*news))
        self._editor: Editor = Editor(self._lsp, self._documents)
        self._shut_down = False
        self._watcher: asyncio.Task[None] | None = None
        self._initial_options: Any = None
        self._settings_version = 0  # so that a late answer does not overrule newer settings
        self._register()

    def _register(self) -> None:
        handlers: dict[str, Callable[..., Any]] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: self._initialized,
            types.SHUTDOWN: self._shutdown,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._did_change_configuration,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._did_change_folders,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._did_change_files,
            types.TEXT_DOCUMENT_DID_OPEN: self._did_open,
            types.TEXT_DOCUMENT_DID_CHANGE: self._did_change,
            types.TEXT_DOCUMENT_DID_SAVE: self._did_save,
            types.TEXT_DOCUMENT_DID_CLOSE: self._did_close,
            types.TEXT_DOCUMENT_DIAGNOSTIC: self._diagnostics,
            types.TEXT_DOCUMENT_HOVER: self._hover,
            types.TEXT_DOCUMENT_INLAY_HINT: self._inlay_hints,
            types.TEXT_DOCUMENT_CODE_LENS: self._code_lenses,
            types.TEXT_DOCUMENT_CODE_ACTION: self._code_actions,
            types.CODE_ACTION_RESOLVE: self._resolve_action,
        }
        options = {
            types.TEXT_DOCUMENT_DIAGNOSTIC: types.DiagnosticOptions(True, False, identifier="maplint"),
            types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions(
                [types.CodeActionKind.QuickFix, types.CodeActionKind.SourceFixAll, _FIX_ALL], resolve_provider=True
            ),
        }
        for method, handler in handlers.items():
            self._lsp.feature(method, options.get(method))(partial(handler))  # pygls sets attributes on a handler
        for method in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE):
            del self._lsp.protocol.fm.builtin_features[method]  # `Text` keeps the buffers

    def serve(self) -> int:
        logging.basicConfig(level=logging.DEBUG if bugs.debugging() else logging.ERROR)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda number, _: self._end(128 + number))
        try:
            self._lsp.start_io()
        finally:
            self._documents.close_all()
        return 0 if self._shut_down else 1

    def _end(self, status: int) -> None:
        """At once: an orderly exit would wait for the thread that is reading standard input."""
        self._documents.close_all()
        os._exit(status)

    # The session

    def _initialize(self, params: types.InitializeParams) -> None:
        self._initial_options = params.initialization_options
        if not self._editor.can("workspace.configuration"):
            self._documents.configured.set()
        self._documents.configure(Setup(params.initialization_options, self._folders()))

    async def _initialized(self, _: types.InitializedParams) -> None:
        self._watcher = asyncio.create_task(self._watch())
        if self._editor.can("workspace.did_change_watched_files.dynamic_registration"):
            watchers = [types.FileSystemWatcher(f"**/{pattern}") for pattern in _WATCHED]
            options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
            registration = types.Registration("maplint-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self._lsp.client_register_capability(types.RegistrationParams([registration]))
        if self._editor.can("workspace.did_change_configuration.dynamic_registration"):
            registration = types.Registration("maplint-settings", types.WORKSPACE_DID_CHANGE_CONFIGURATION)
            self._lsp.client_register_capability(types.RegistrationParams([registration]))
        asyncio.get_running_loop().call_later(_SETTINGS_WAIT, self._documents.configured.set)
        await self._pull_settings()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_POLL_INTERVAL)
            self._documents.poll_disk()

    def _shutdown(self, _: None) -> None:
        self._shut_down = True
        for document in list(self._documents):
            self._documents.close(document.uri)

    def _folders(self) -> tuple[str, ...]:
        named = [folder.uri for folder in self._lsp.workspace.folders.values()] or [self._lsp.workspace.root_uri]
        return tuple(os.path.realpath(path) for uri in named if uri and (path := uris.to_fs_path(uri)))

    async def _did_change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        self._documents.poll_disk()
        if isinstance(params.settings, dict) and "maplint" in params.settings:
            self._settings_version += 1
            self._configure(params.settings["maplint"])
        else:
            await self._pull_settings()

    async def _pull_settings(self) -> None:
        """An editor that has none answers with null or an empty table, and then the first options hold."""
        if not self._editor.can("workspace.configuration"):
            return
        self._settings_version = version = self._settings_version + 1
        question = types.ConfigurationParams([types.ConfigurationItem(section="maplint")])
        with suppress(JsonRpcException):
            answers = await self._lsp.workspace_configuration_async(question)
            if version == self._settings_version:
                self._configure((answers and answers[0]) or self._initial_options)
        self._documents.configured.set()

    def _configure(self, options: Any) -> None:
        self._documents.configure(self._documents.setup._replace(options=options))

    def _did_change_folders(self, _: types.DidChangeWorkspaceFoldersParams) -> None:
        self._documents.configure(self._documents.setup._replace(folders=self._folders()))

    def _did_change_files(self, params: types.DidChangeWatchedFilesParams) -> None:
        for change in params.changes:
            if change.type == types.FileChangeType.Created and (path := uris.to_fs_path(change.uri)):
                self._documents.appeared(os.path.realpath(path))
        self._documents.poll_disk()

    # The buffers

    def _did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if path := self._path(item):
            self._documents.open(item.uri, path, item.version, self._editor.text(to_bytes(item.text)))
            self._editor.opened(path)

    def _path(self, item: types.TextDocumentItem) -> str | None:
        if item.uri.startswith("untitled:") and item.language_id in _UNTITLED:
            name = os.path.basename(item.uri.removeprefix("untitled:")) + _UNTITLED[item.language_id]
            return os.path.join((*self._documents.setup.folders, os.getcwd())[0], name)
        path = uris.to_fs_path(item.uri)
        return real if path and (real := os.path.realpath(path)).endswith(discovery.LINTED) else None

    def _did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self._documents.get(params.text_document.uri):
            document.version = params.text_document.version
            for change in params.content_changes:
                document.text = document.text.changed(change)
            self._documents.changed(document.path)

    def _did_save(self, params: types.DidSaveTextDocumentParams) -> None:
        self._documents.poll_disk()
        if document := self._documents.get(params.text_document.uri):
            self._documents.changed(document.path)  # a function that is still left out is no longer being typed

    def _did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._documents.get(params.text_document.uri):
            self._documents.close(document.uri)
            self._editor.closed(document)

    # The requests

    async def _fresh(self, name: types.TextDocumentIdentifier, *, facts: bool = False) -> Document | None:
        """The document, as soon as the findings or the facts of its latest text are there."""
        while document := self._documents.get(name.uri):
            if (fresh := (document.facts if facts else document.findings).fresh).is_set():
                break
            await fresh.wait()
        return document

    async def _diagnostics(self, params: types.DocumentDiagnosticParams) -> types.RelatedFullDocumentDiagnosticReport:
        document = await self._fresh(params.text_document)
        return types.RelatedFullDocumentDiagnosticReport(self._editor.diagnostics(document.path) if document else [])

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        """Answers from the facts that are still valid. It waits briefly for new ones only if findings are fresh."""
        if not (document := self._documents.get(params.text_document.uri)):
            return None
        text, point = document.text, document.text.point(params.position)
        topic = hover.topic(document, point, self._documents.findings(document.path))
        if not topic and document.findings.fresh.is_set() and not document.facts.fresh.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(document.facts.fresh.wait(), _HOVER_WAIT)
            topic = (
                hover.topic(document, point, self._documents.findings(document.path)) if document.text is text else None
            )
        if not topic:
            return None
        formats = self._editor.can("text_document.hover.content_format") or ()
        if types.MarkupKind.Markdown in formats:
            content = types.MarkupContent(types.MarkupKind.Markdown, markup.markdown(topic.blocks))
        else:
            content = types.MarkupContent(types.MarkupKind.PlainText, markup.plain(topic.blocks))
        return types.Hover(content, rows.span(topic.place, document.text))

    async def _inlay_hints(self, params: types.InlayHintParams) -> list[types.InlayHint]:
        document = await self._fresh(params.text_document, facts=True)
        return hints.inlay_hints(document.rows, document.text, params.range) if document else []

    async def _code_lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        document = await self._fresh(params.text_document, facts=True)
        return lenses.code_lenses(document, self._documents.findings(document.path)) if document else []

    async def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        asked_of = (document := self._documents.get(params.text_document.uri)) and document.text
        document, only = await self._fresh(params.text_document), params.context.only
        if not document or document.text is not asked_of:
            return []
        found = self._quick_fixes(document, params.range) if _is_wanted("quickfix", only) else []
        findings = self._documents.findings(document.path)
        if _is_wanted(_FIX_ALL, only) and any(each.fix and not each.fix.assumes for each in findings):
            action = types.CodeAction("Apply all of maplint's safe fixes", _FIX_ALL, data=document.uri)
            # Editors ask for all kinds at each move of the cursor, so there the edit must wait until it is chosen.
            if only:
                found += [action] * bool((await self._resolve_action(action)).edit)
            elif "edit" in (self._editor.can("text_document.code_action.resolve_support.properties") or ()):
                found.append(action)
        return found

    async def _resolve_action(self, action: types.CodeAction) -> types.CodeAction:
        if action.kind == _FIX_ALL and not action.edit and (document := self._documents.get(str(action.data))):
            self._editor.tell(analysis := await self._documents.fixed(document))
            if analysis.fixed is not None and (edits := document.text.edits_to(analysis.fixed)):
                action.edit = self._editor.workspace_edit({document.uri: edits})
        return action

    def _quick_fixes(self, document: Document, lines: types.Range) -> list[types.CodeAction]:
        first, last = lines.start.line + 1, lines.end.line + 1
        locate = self._editor.locator()
        return [
            types.CodeAction(
                patch.title,
                kind=types.CodeActionKind.QuickFix,
                diagnostics=[diagnostic(finding, locate)],
                is_preferred=patch.edits == (finding.fix and finding.fix.edits) and not patch.assumes,
                edit=self._editor.edit(patch, locate),
            )
            for finding in self._documents.findings(document.path)
            if finding.place.line <= last and first <= finding.place.end_line
            for patch in actions.patches(finding, document.text)
        ]


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    """Kinds form a tree: `source` asks for `source.fixAll` too."""
    return not only or any(f"{kind}.".startswith(f"{each}.") or not each for each in only)
