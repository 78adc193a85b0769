"""The routes."""

import asyncio
import json
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import ClientDisconnect

from aspectra.errors import AspectraError
from aspectra.jobs import Model
from aspectra.runtime.session import cores
from aspectra.server import schemas
from aspectra.server.batching import Batcher
from aspectra.server.guard import Guard, Limits
from aspectra.server.metrics import Metrics
from aspectra.server.uploads import Reporter
from aspectra.tables import Layout
from aspectra.tables.table import Format

_STATIC = Path(__file__).parent / "static"
_FILE = {
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
}


def _json(content: Any, status: int = 200) -> Response:
    """Escaped to ASCII, since a text may hold half an emoji, which UTF-8 cannot."""
    return Response(json.dumps(content), status, media_type="application/json")


def create_app(
    model: Model | None = None, *, api_key: str | None = None, limits: Limits | None = None
) -> FastAPI:
    """The service, with its model loaded."""
    if api_key is not None:
        api_key = api_key.strip()  # a secret's file ends in a newline, which no header can hold
        if not api_key:
            raise AspectraError("The API key is empty. Give one, or unset it to serve without one.")
    model, limits = model or Model(), limits or Limits()
    analyzer, metrics = model.load(), Metrics()
    batcher = Batcher(analyzer, metrics.batch_size.observe)
    reporter = Reporter(model, analyzer, limits)
    classifying = asyncio.Semaphore(cores() + 1)  # more at once would only take memory
    # The interactive docs would load scripts from another site.
    app = FastAPI(title="Aspectra", version=version("aspectra"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, limits=limits, api_key=api_key, metrics=metrics)
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.exception_handler(AspectraError)
    async def refuse(_: Request, error: AspectraError) -> Response:
        return _json({"detail": str(error)}, 422)

    @app.exception_handler(ClientDisconnect)
    async def drop(_: Request, error: ClientDisconnect) -> Response:
        return _json({"detail": "The client left before the answer."}, 400)

    @app.exception_handler(RequestValidationError)
    async def explain(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):  # it was not read as JSON
            return _json({"detail": "Send the header 'Content-Type: application/json'."}, 415)
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        return _json({"detail": "; ".join(faults)}, 422)

    @app.post("/analyze", response_model=schemas.Result | schemas.Results)
    async def analyze(body: schemas.AnalyzeRequest) -> Response:
        """The result for `text`, or `results` with one for each of `texts`, in order."""
        texts = [body.text] if body.texts is None else body.texts
        if len(texts) > limits.texts:
            raise HTTPException(413, f"Send at most {limits.texts:,} texts in one request.")
        results = [result.to_dict() for result in await batcher.analyze(texts)]
        for result in results:
            metrics.texts.labels(result["status"]).inc()
        return _json(results[0] if body.texts is None else {"results": results})

    @app.post("/classify", response_model=dict[str, list[schemas.Opinion]])
    async def classify(body: schemas.ClassifyRequest) -> Response:
        """The opinions on each named aspect. An empty list means that it is not mentioned."""
        longest = limits.classified // len(body.aspects)
        if len(body.text) > longest:
            raise HTTPException(
                413,
                f"With {len(body.aspects)} aspects the text may have up to {longest:,} characters. "
                "Name fewer aspects, or send it in parts.",
            )
        async with classifying:
            return await run_in_threadpool(classified, body)

    def classified(body: schemas.ClassifyRequest) -> Response:
        try:
            found = analyzer.classify(body.text, body.aspects)
        except AspectraError as error:  # errors end up in the logs of clients and proxies
            quoted = f"classify {body.text!r:.60}"
            raise AspectraError(str(error).replace(quoted, "classify the text")) from None
        return _json({name: [o.to_dict() for o in opinions] for name, opinions in found.items()})

    @app.post("/report", response_class=HTMLResponse, openapi_extra={"requestBody": _FILE})
    async def report(
        request: Request,
        name: Annotated[str, Query(max_length=255)] = "reviews.csv",
        text_column: Annotated[list[str] | None, Query()] = None,
        by: Annotated[list[str] | None, Query()] = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        date_column: str | None = None,
        sheet: str | None = None,
        encoding: Annotated[str | None, Query(pattern=r"^[\w -]+$")] = None,
        format: Format | None = None,
    ) -> Response:
        """The report on the file that is the request's body. Nothing of it is kept."""
        layout = Layout(
            text=text_column or (),
            date=date_column,
            keep=by or (),
            date_order=date_order,
            sheet=sheet,
            encoding=encoding,
            format=format,
        )
        return HTMLResponse(await reporter.report(request, name, layout))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "family": analyzer.family, "language": analyzer.language}

    @app.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def front_page() -> Response:
        return FileResponse(_STATIC / "page.html")

    return app
