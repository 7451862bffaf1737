"""JSON over HTTP, to one base address, with failures that never show the key."""

import ipaddress
import json
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from ullage.bridges.http.replies import EndpointError
from ullage.bridges.interface import Launch
from ullage.bridges.lines import LineBuffer
from ullage.bridges.rpc import Json, decode
from ullage.domain.errors import AgentError

# A reply has no time limit, since a model may load for minutes. The chat reports the silence.
_REPLY_TIMEOUT = httpx.Timeout(None, connect=15)
_PAGE_TIMEOUT = httpx.Timeout(30, connect=15)


class Endpoint:
    def __init__(self, launch: Launch) -> None:
        self._title = launch.title
        self._setting = f"`providers.{launch.provider}.baseUrl`"
        self._key_name = launch.settings.api_key_env
        self._key = launch.env.get(self._key_name or "", "").strip() or None
        if self._key and not (self._key.isascii() and self._key.isprintable()):
            raise AgentError(f"{self._key_name} holds characters that no key can have.", "login")
        url = self._parse(launch.settings.base_url or "")
        # httpx logs every address, so a password must not be part of one.
        self._base = url.copy_with(username="", password="")
        direct = _is_loopback(url.host)
        self.client = httpx.AsyncClient(
            auth=(url.username, url.password) if url.userinfo else None,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            # With a transport of its own, a client ignores the environment's proxies.
            transport=httpx.AsyncHTTPTransport(verify=url.scheme == "https") if direct else None,
        )

    @property
    def is_local(self) -> bool:
        """On this machine or its own network, where no vendor's price list applies."""
        host = self._base.host
        try:
            return not ipaddress.ip_address(host).is_global
        except ValueError:
            return "." not in host or host.endswith((".localhost", ".local", ".lan", ".internal"))

    def url(self, path: str, *, from_root: bool = False) -> httpx.URL:
        base = self._base.path.rstrip("/")
        return self._base.copy_with(path=(base.removesuffix("/v1") if from_root else base) + path)

    async def page(self, url: httpx.URL) -> Any:
        async with self._exchange("GET", url, None) as response:
            body = await self._whole(response)
        try:
            return json.loads(body)
        except ValueError:
            raise EndpointError(None, f"{url.path} is not JSON. Check {self._setting}.") from None

    async def documents(self, url: httpx.URL, body: Json) -> AsyncGenerator[Json]:
        """The objects of a reply, be it server-sent events, JSON lines or one JSON value."""
        async with self._exchange("POST", url, body) as response:
            if response.headers.get("content-type", "").startswith("application/json"):
                yield decode(await self._whole(response)) or {}
                return
            async for line in self._lines(response):
                payload = line.removeprefix(b"data:").strip()
                if payload == b"[DONE]":
                    return
                if payload.startswith(b"{") and (document := decode(payload)):
                    yield document

    def explain(self, error: EndpointError) -> AgentError:
        message = error.describe(self._title, self._key)
        if error.cause == "login":
            name = self._key_name
            message += f"\nCheck the key in {name}." if name else "\nName a key with `apiKeyEnv`."
        return AgentError(message, error.cause)

    def _parse(self, address: str) -> httpx.URL:
        with suppress(httpx.InvalidURL):
            url = httpx.URL(address)
            if url.scheme in ("http", "https") and url.host and (url.port or 0) < 1 << 16:
                return url
        raise AgentError(f"{self._setting} must be an address that starts with http:// or https://")

    @asynccontextmanager
    async def _exchange(
        self, method: str, url: httpx.URL, body: Json | None
    ) -> AsyncIterator[httpx.Response]:
        timeout = _PAGE_TIMEOUT if body is None else _REPLY_TIMEOUT
        failure = f"Cannot reach {self._title} at {url.netloc.decode()}"
        advice = f" Check that it is running, and {self._setting}."
        try:
            async with self.client.stream(method, url, json=body, timeout=timeout) as response:
                failure, advice = f"The connection to {self._title} broke", ""
                if not response.is_success:
                    raise _refusal(response, await self._whole(response))
                yield response
        except httpx.HTTPError as error:
            reason = str(error).rstrip(".") or type(error).__name__
            raise AgentError(f"{failure}: {reason}.{advice}") from None

    async def _whole(self, response: httpx.Response) -> bytes:
        body = LineBuffer(self._title)
        async for chunk in response.aiter_bytes():
            body.hold(chunk)
        return body.take()

    async def _lines(self, response: httpx.Response) -> AsyncIterator[bytes]:
        buffer = LineBuffer(self._title)
        async for chunk in response.aiter_bytes():
            for line in buffer.feed(chunk):
                yield line
        yield buffer.take()


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _refusal(response: httpx.Response, body: bytes) -> EndpointError:
    document = decode(body)
    if document is not None:
        error = document.get("error") or document
    else:
        is_page = "html" in response.headers.get("content-type", "")
        error = response.reason_phrase if is_page or not body else body.decode(errors="replace")
    return EndpointError(response.status_code, error, _retry_after(response))


def _retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
