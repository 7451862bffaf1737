"""`ullage serve`."""

import gc
import logging


def run() -> int:
    # Importing makes many objects that live for ever: collecting them is wasted time.
    gc.disable()
    import anyio

    from ullage.lsp.server import serve

    gc.freeze()
    gc.enable()
    logging.basicConfig(level=logging.WARNING, format="ullage: %(levelname)s %(name)s: %(message)s")
    return anyio.run(serve)
