"""The LSP client: its capabilities, its positions and URIs, and the notifications sent to it."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Container
from functools import cache
from typing import Any

from lsprotocol import types
from pygls import uris
from pygls.lsp.server import LanguageServer

from maplint.engine.contents import Contents
from maplint.output.escape import visible
from maplint.results import Patch
from maplint.server.analyzer import Analysis
from maplint.server.diagnostics import diagnostic
from maplint.server.document import Document, Track
from maplint.server.documents import Documents
from maplint.server.markup import label
from maplint.server.text import Locate, Text
from maplint.source import Place

_REFRESHES = {
    "workspace.diagnostics.refresh_support": types.WORKSPACE_DIAGNOSTIC_REFRESH,
    "workspace.inlay_hint.refresh_support": types.WORKSPACE_INLAY_HINT_REFRESH,
    "workspace.code_lens.refresh_support": types.WORKSPACE_CODE_LENS_REFRESH,
}


class Editor:
    def __init__(self, lsp: LanguageServer, documents: Documents) -> None:
        self._lsp = lsp
        self._documents = documents
        self._pushed: set[str] = set()  # the files that are not open, and have published findings

    def can(self, capability: str) -> Any:
        part: Any = self._lsp.client_capabilities
        for name in capability.split("."):
            part = getattr(part, name, None)
        return part

    def text(self, data: bytes) -> Text:
        return Text(data, self._lsp.workspace.position_encoding or types.PositionEncodingKind.Utf16)

    def locator(self) -> Locate:
        """It reads each file once, so it serves for one message."""

        @cache
        def file(path: str) -> tuple[str, Text]:
            if document := self._documents.at(path):
                return document.uri, document.text
            return _uri(path), self.text(Contents().read(path).removeprefix(BOM_UTF8))

        def locate(place: Place) -> types.Location:
            uri, text = file(place.path)
            return types.Location(uri, text.range(place))

        return locate

    def diagnostics(self, path: str) -> list[types.Diagnostic]:
        locate = self.locator()
        return [diagnostic(finding, locate) for finding in self._documents.findings(path)]

    def edit(self, patch: Patch, locate: Locate) -> types.WorkspaceEdit:
        changes: dict[str, list[types.TextEdit]] = defaultdict(list)
        for place, text in patch.edits:
            location = locate(place)
            changes[location.uri].append(types.TextEdit(location.range, text))
        return self.workspace_edit(changes)

    def workspace_edit(self, changes: dict[str, list[types.TextEdit]]) -> types.WorkspaceEdit:
        """With versions where the editor takes them, so that it refuses an edit of a text that has changed since."""
        if not self.can("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit(changes=dict(changes))
        versions = {each.uri: each.version for each in self._documents}
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri, versions.get(uri)), edits)
                for uri, edits in changes.items()
            ]
        )

    def opened(self, path: str) -> None:
        if path in self._pushed:
            self._pushed.remove(path)
            self._push(_uri(path), [])

    def closed(self, document: Document) -> None:
        if not self._pulls:
            self._push(document.uri, [])
        self._show_elsewhere(document, document.findings.last)

    def analysed(self, document: Document, track: Track, earlier: Analysis) -> None:
        if track is document.findings:
            self._show_findings(document, earlier)
        others = [each.findings.last for each in self._documents if each.findings is not track]
        known = {text for analysis in (earlier, *others) for text in (*analysis.complaints, *analysis.bugs)}
        self.tell(track.last, known)

    def tell(self, analysis: Analysis, known: Container[str] = ()) -> None:
        """Of what went wrong in it."""
        for text in (text for text in analysis.complaints if text not in known):
            self._lsp.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"maplint: {label(text)}"))
        for text in (text for text in analysis.bugs if text not in known):
            self._lsp.window_log_message(types.LogMessageParams(types.MessageType.Error, visible(text)))

    def _show_findings(self, document: Document, earlier: Analysis) -> None:
        if not self._pulls:
            self._push(document.uri, self.diagnostics(document.path), document.version)
        self._show_elsewhere(document, earlier)
        if document.published_version == document.version:  # the editor asks again by itself only after an edit
            self._refresh()
        document.published_version = document.version

    @property
    def _pulls(self) -> bool:
        return self.can("text_document.diagnostic") is not None

    def _show_elsewhere(self, document: Document, earlier: Analysis) -> None:
        """Brings up to date the other files in which a document has led to findings, now or before."""
        findings = (*earlier.diagnostics, *document.findings.last.diagnostics)
        for path in sorted({each.place.path for each in findings} - {document.path}):
            if not (other := self._documents.at(path)):
                diagnostics = self.diagnostics(path)
                self._pushed = self._pushed | {path} if diagnostics else self._pushed - {path}
                self._push(_uri(path), diagnostics)
            elif self._pulls:
                self._refresh()
            elif other.findings.fresh.is_set():
                self._push(other.uri, self.diagnostics(path), other.version)

    def _push(self, uri: str, diagnostics: list[types.Diagnostic], version: int | None = None) -> None:
        self._lsp.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))

    def _refresh(self) -> None:
        for capability, method in _REFRESHES.items():
            if self.can(capability):
                self._lsp.protocol.send_request(method)


def _uri(path: str) -> str:
    return uris.from_fs_path(path) or path
