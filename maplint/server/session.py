"""Answers every request that reaches no handler, with the error that JSON-RPC or LSP prescribes. pygls drops them."""

import json
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from lsprotocol import types
from lsprotocol.types import ErrorCodes
from pygls.exceptions import JsonRpcException, PyglsError
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, json_rpc

from maplint import __version__


class Session(LanguageServerProtocol):
    """It takes each message as plain JSON, so that the id of a malformed request is still known."""

    def check_types(self) -> None:
        """pygls would take `7` for the string "7", and "no" for true."""
        for kind in (str, int, bool):
            self._converter.register_structure_hook(kind, partial(_checked, kind))

    def structure_message(self, data: dict[str, Any]) -> dict[str, Any]:
        return data

    def handle_message(self, message: Any) -> None:
        match message:
            case {"jsonrpc": "2.0", "id": int() | str() as number, "method": str(method)}:
                self._take_request(number, method, message)
            case {"jsonrpc": "2.0", "method": str(method)} if "id" not in message:
                if method == types.EXIT:
                    self._pass_on({"jsonrpc": "2.0", "method": method})
                elif self._is_initialized and not self._shutdown:
                    self._pass_on(message)
            case {"result": _} | {"error": _} if "method" not in message:
                self._pass_on(message)
            case {"id": int() | str() as number}:
                self.refuse(number, ErrorCodes.InvalidRequest, "not a JSON-RPC 2.0 request")
            case _:
                self.refuse(None, ErrorCodes.InvalidRequest, "not a JSON-RPC 2.0 request")

    def refuse(self, number: int | str | None, code: ErrorCodes, reason: str) -> None:
        self._send_data({"jsonrpc": "2.0", "id": number, "error": {"code": code.value, "message": reason}})

    @property
    def _is_initialized(self) -> bool:
        return hasattr(self, "server_capabilities")

    def _take_request(self, number: int | str, method: str, message: dict[str, Any]) -> None:
        is_handled = method in self.fm.features or method in self.fm.builtin_features
        if self._shutdown:
            self.refuse(number, ErrorCodes.InvalidRequest, "the server has been shut down")
        elif method == types.INITIALIZE and self._is_initialized:
            self.refuse(number, ErrorCodes.InvalidRequest, "the server is initialized already")
        elif method != types.INITIALIZE and not self._is_initialized:
            self.refuse(number, ErrorCodes.ServerNotInitialized, "send `initialize` first")
        elif not is_handled or not self.get_result_type(method):  # a notification has no result
            self.refuse(number, ErrorCodes.MethodNotFound, f"no such request: {method}")
        elif not self._pass_on({**message, "params": None} if method == types.SHUTDOWN else message):
            self.refuse(number, ErrorCodes.InvalidParams, f"invalid parameters for {method}")

    def _pass_on(self, message: dict[str, Any]) -> bool:
        """False if the message is not what its method calls for."""
        try:
            typed = super().structure_message(message)
        except JsonRpcException:
            return False
        if not isinstance(typed, dict):
            super().handle_message(typed)
        return True


def _checked(plain: type, value: object, kind: Callable[[object], object]) -> object:
    """`kind` is the plain type, or an enumeration of it. JSON has one kind of number, so 1.0 is an integer."""
    if type(value) is not plain and not (plain is int and isinstance(value, float) and value.is_integer()):
        raise TypeError(f"not of type {plain.__name__}")
    return kind(value)


class Endpoint(LanguageServer):
    protocol: Session

    def __init__(self) -> None:
        super().__init__("maplint", __version__, protocol_cls=Session)
        self.protocol.check_types()
        # The client gets an error for a malformed message. pygls would also print a traceback, as for a bug.
        logging.getLogger(json_rpc.__name__).addFilter(lambda record: record.funcName != "structure_message")

    def report_server_error(self, error: Exception, source: type[PyglsError | JsonRpcException]) -> None:
        if source is JsonRpcException and isinstance(error, json.JSONDecodeError | UnicodeError | RecursionError):
            self.protocol.refuse(None, ErrorCodes.ParseError, "not valid JSON")
        else:
            super().report_server_error(error, source)
