"""The API key and the limits, applied before a request's body is read."""

from collections import Counter
from dataclasses import dataclass
from hmac import compare_digest
from time import perf_counter

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aspectra.server.metrics import Metrics

_PUBLIC = {"/", "/health", "/openapi.json", "/static/page.css", "/static/page.js"}
_UPLOAD = "/report"


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 2_000_000
    texts: int = 10_000
    """In one request."""
    requests: int = 256
    """Waiting or running."""
    upload_bytes: int = 200_000_000
    """Also the most characters that are read from an upload, once it is unpacked."""
    uploads: int = 2
    upload_rows: int = 1_000_000
    classified: int = 5_000_000
    """A text's characters times the aspects asked of it, which bounds the size of the answer."""


class Guard:
    """ASGI middleware that refuses quickly, and counts what it lets through."""

    def __init__(self, app: ASGIApp, limits: Limits, api_key: str | None, metrics: Metrics) -> None:
        self._app = app
        self._limits = limits
        self._key = api_key
        self._metrics = metrics
        self._open: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path, limits = scope["path"].removeprefix(scope.get("root_path", "")), self._limits
        kind = "other" if scope["method"] != "POST" else "upload" if path == _UPLOAD else "text"
        size = limits.upload_bytes if kind == "upload" else limits.body_bytes
        started, received, status = perf_counter(), 0, 500

        async def counted_receive() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > size:  # a chunked body states no length
                raise _too_large(size)
            return message

        async def watched_send(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        app = self._app
        if refusal := self._refusal(path, Headers(scope=scope), kind, size):
            app = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        self._open[kind] += 1
        try:
            with self._metrics.open_requests.track_inprogress():
                await app(scope, counted_receive, watched_send)
        finally:
            self._open[kind] -= 1
            self._metrics.observe(path, status, perf_counter() - started)

    def _refusal(self, path: str, headers: Headers, kind: str, size: int) -> HTTPException | None:
        if self._key and path not in _PUBLIC:
            scheme, _, key = headers.get("authorization", "").partition(" ")
            right = compare_digest(key.encode("latin-1"), self._key.encode())
            if not (right and scheme.lower() == "bearer"):
                detail = "Send the API key in the header 'Authorization: Bearer KEY'."
                return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > size:
            return _too_large(size)
        most = {"upload": self._limits.uploads, "text": self._limits.requests}.get(kind)
        if most is not None and self._open[kind] >= most:
            detail = f"The server is busy with {most} such requests. Try again shortly."
            return HTTPException(429, detail, {"Retry-After": "1"})
        return None


def _too_large(size: int) -> HTTPException:
    return HTTPException(413, f"The request is over {size:,} bytes. Send it in smaller parts.")
