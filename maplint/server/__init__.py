"""The language server. It analyses nothing itself: workers run the engine, and this package says what came of it."""


def main() -> int:
    """Serves one editor on standard input and output, and gives the exit status."""
    from maplint.server.protocol import Server

    return Server().serve()
