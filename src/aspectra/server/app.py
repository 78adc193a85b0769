"""The routes."""

import asyncio
import json
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from aspectra.errors import AspectraError
from aspectra.jobs import Model, Outputs, run
from aspectra.server import schemas
from aspectra.server.batching import Batcher
from aspectra.server.guard import Guard, Limits
from aspectra.server.metrics import Metrics
from aspectra.tables import Layout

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
    model, limits = model or Model(), limits or Limits()
    analyzer, metrics = model.load(), Metrics()
    batcher = Batcher(analyzer, metrics.batch_size.observe)
    # The interactive docs would load scripts from another site.
    app = FastAPI(title="Aspectra", version=version("aspectra"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, limits=limits, api_key=api_key, metrics=metrics)
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.exception_handler(AspectraError)
    async def refuse(_: Request, error: AspectraError) -> Response:
        return _json({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def explain(_: Request, error: RequestValidationError) -> Response:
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
    def classify(body: schemas.ClassifyRequest) -> Response:
        """The opinions on each named aspect. An empty list means that it is not mentioned."""
        found = analyzer.classify(body.text, body.aspects)
        return _json({name: [o.to_dict() for o in opinions] for name, opinions in found.items()})

    @app.post("/report", response_class=HTMLResponse, openapi_extra={"requestBody": _FILE})
    async def report(
        request: Request,
        name: Annotated[str, Query(pattern=r"^[^/\\:\x00]*\w$", max_length=80)] = "reviews.csv",
        text_column: Annotated[list[str] | None, Query()] = None,
        by: Annotated[list[str] | None, Query()] = None,
        date_order: Literal["dmy", "mdy"] | None = None,
    ) -> Response:
        """The report on the file that is the request's body. Nothing of it is kept."""
        with TemporaryDirectory() as folder:
            source, page = Path(folder, name), Path(folder, ".out", "report.html")
            with source.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            layout = Layout(text=text_column or (), date_order=date_order)
            outputs = Outputs(report=page, by=by or ())
            try:
                await asyncio.to_thread(run, source, outputs, layout, model, analyzer=analyzer)
            except AspectraError as error:
                raise AspectraError(str(error).replace(str(source), name)) from error
            return HTMLResponse(page.read_bytes())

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
