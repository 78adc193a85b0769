"""An uploaded file, turned into a report."""

import asyncio
import re
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from aspectra.analyzer import Analyzer
from aspectra.errors import AspectraError
from aspectra.jobs import Model, Observer, Outputs, run
from aspectra.jobs.job import DISK_FULL
from aspectra.records import Result
from aspectra.server.guard import Limits
from aspectra.tables import Layout, Reviews

_SUFFIXES = re.compile(r"(?:\.\w{1,10}){1,2}\Z", re.ASCII)
_OPTION = re.compile(r"(?<= )--(text-column|date-column|date-order|sheet|encoding|format)\b")


class _Watch(Observer):
    """Ends a run that nobody waits for, which could otherwise hold its place for hours."""

    def __init__(self, is_gone: Callable[[], bool]) -> None:
        self._is_gone = is_gone

    def result(self, result: Result, resumed: bool) -> None:
        if self._is_gone():
            raise ClientDisconnect


class Reporter:
    def __init__(self, model: Model, analyzer: Analyzer, limits: Limits) -> None:
        self._model = model
        self._analyzer = analyzer
        self._limits = limits

    async def report(self, request: Request, name: str, layout: Layout) -> bytes:
        """The report on the request's body, compared by the columns that `layout` keeps."""
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise HTTPException(
                415, "Send the file itself as the body, not a form: curl --data-binary @FILE"
            )
        with TemporaryDirectory() as folder:
            # Of the client's name, only what tells the format reaches the disk.
            source = Path(folder, "upload" + "".join(_SUFFIXES.findall(name)))
            try:
                return await self._receive(request, source, layout)
            except (AspectraError, OSError) as error:
                cause = error.__cause__ or error
                if isinstance(cause, OSError) and cause.errno in DISK_FULL:
                    detail = f"The server cannot store the upload ({cause.strerror})."
                    raise HTTPException(507, detail) from error
                if isinstance(error, OSError):
                    raise
                message = _OPTION.sub(lambda option: option[1].replace("-", "_"), str(error))
                raise AspectraError(message.replace(str(source), name)) from error

    async def _receive(self, request: Request, source: Path, layout: Layout) -> bytes:
        with source.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        gone = asyncio.ensure_future(request.receive())  # only a disconnection can follow a body
        try:
            return await asyncio.to_thread(self._run, source, layout, _Watch(gone.done))
        finally:
            gone.cancel()

    def _run(self, source: Path, layout: Layout, watch: _Watch) -> bytes:
        reviews = Reviews(source, layout)
        with closing(reviews.table.source):
            _check_size(reviews, self._limits)
        page = source.with_name("report.html")
        outputs = Outputs(report=page, by=layout.keep)
        run(source, outputs, layout, self._model, analyzer=self._analyzer, observer=watch)
        return page.read_bytes()


def _check_size(reviews: Reviews, limits: Limits) -> None:
    """A compressed file can hold far more than its size says, and reading it is quick."""
    characters = 0
    for rows, (record, _) in enumerate(reviews, 1):
        characters += len(record.text) + sum(len(str(cell)) for cell in record.meta.values())
        if rows > limits.upload_rows or characters > limits.upload_bytes:
            raise HTTPException(
                413,
                f"The file holds over {limits.upload_rows:,} rows or {limits.upload_bytes:,} "
                "characters. Split it, or give it to 'aspectra analyze'.",
            )
