"""What the service tells Prometheus. No label holds anything that a client wrote."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_ROUTES = {"/analyze", "/classify", "/report"}


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.open_requests = Gauge(
            "aspectra_open_requests", "Waiting or running", registry=registry
        )
        self.texts = Counter("aspectra_texts", "Texts analysed", ["status"], registry=registry)
        self.batch_size = Histogram(
            "aspectra_batch_texts",
            "Texts analysed together",
            buckets=[1, 4, 16, 64, 256, 1024],
            registry=registry,
        )
        self._seconds = Histogram(
            "aspectra_request_seconds", "Time to answer", ["route", "status"], registry=registry
        )

    def observe(self, path: str, status: int, seconds: float) -> None:
        self._seconds.labels(path if path in _ROUTES else "other", status).observe(seconds)
