"""Any ACP agent, by the standard alone."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anyio

from ullage.bridges.acp.session import Session
from ullage.bridges.acp.translate.standard import Translator
from ullage.bridges.interface import Bridge, Connect, Host, Launch
from ullage.domain.errors import first_cause


@asynccontextmanager
async def open_session(
    launch: Launch, host: Host, kind: type[Session[Any]]
) -> AsyncIterator[Bridge]:
    with ExitStack() as cleanup:
        cwd = launch.cwd
        if launch.disposable:
            # Not every agent can do without tools, so a summariser works in an empty folder.
            folder = TemporaryDirectory(prefix="ullage-summary-", ignore_cleanup_errors=True)
            cwd = Path(cleanup.enter_context(folder))
        session = kind(launch, host, cwd)
        try:
            async with anyio.create_task_group() as tasks:
                await tasks.start(session.run)
                yield session
                tasks.cancel_scope.cancel()
        except ExceptionGroup as group:
            raise first_cause(group) from None


class Standard(Session[Translator]):
    translator_kind = Translator


connect: Connect = partial(open_session, kind=Standard)
