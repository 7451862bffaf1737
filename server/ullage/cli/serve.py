"""`ullage serve`."""

import gc
import logging


def run() -> int:
    # Importing makes many objects that live for ever, and 9 MB of garbage that dies young. So look
    # at each object only once.
    usual = gc.get_threshold()
    gc.set_threshold(10_000, 1_000_000)
    import anyio

    from ullage.lsp.server import serve

    gc.freeze()
    gc.set_threshold(*usual)
    logging.basicConfig(level=logging.WARNING, format="ullage: %(levelname)s %(name)s: %(message)s")
    return anyio.run(serve)
