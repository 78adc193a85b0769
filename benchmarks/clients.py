"""Starts `aspectra serve` on loopback and loads it with clients that send a text a request.

The clients share the server's cores, so they are bare sockets that do as little as they can.
"""

import asyncio
import json
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import NamedTemporaryFile
from time import perf_counter, process_time, sleep
from typing import NamedTuple

from benchmarks.harness import environment, peak_megabytes

HOST = "127.0.0.1"
CLIENTS = 32
PATIENCE = 60
"""Seconds that the server may take to start, to answer or to stop."""


class Load(NamedTuple):
    seconds: float
    latencies: list[float]
    """Of the requests that were answered with their own text's result."""
    client_cpu_seconds: float
    server_megabytes: float


@contextmanager
def _serving() -> Iterator[tuple[int, int]]:
    """The process id of a new server, and the free port that it took."""
    command = [sys.executable, "-m", "aspectra", "serve", "--host", HOST, "--port", "0"]
    with NamedTemporaryFile() as sink, open(sink.name) as log:  # noqa: PTH123
        server = subprocess.Popen(command, env=environment(), stdout=sink, stderr=sink)
        try:
            said, deadline = "", perf_counter() + PATIENCE
            while not (address := re.search(rf"http://{re.escape(HOST)}:(\d+)\D", said)):
                if server.poll() is not None or perf_counter() > deadline:
                    sys.exit(f"aspectra serve did not start:\n{said}{log.read()}")
                sleep(0.05)
                said += log.read()
            yield server.pid, int(address[1])
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(PATIENCE)
            server.kill()


async def _client(port: int, texts: Iterator[str], latencies: list[float]) -> None:
    reader, writer = await asyncio.open_connection(HOST, port)
    try:
        for text in texts:
            body, started = json.dumps({"text": text}), perf_counter()
            writer.write(
                f"POST /analyze HTTP/1.1\r\nHost: {HOST}:{port}\r\nContent-Type: application/json"
                f"\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            async with asyncio.timeout(PATIENCE):
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                answer = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            if head.startswith(b"http/1.1 200"):
                result = json.loads(answer)
                if result["text"] == text and result["status"] != "error":
                    latencies.append(perf_counter() - started)
    except OSError, EOFError:  # a timeout too: this request is lost, and the others go on
        pass
    finally:
        writer.close()


async def _send(port: int, texts: Sequence[str]) -> list[float]:
    latencies: list[float] = []
    waiting = iter(texts)
    await asyncio.gather(*(_client(port, waiting, latencies) for _ in texts[:CLIENTS]))
    return latencies


def load_server(texts: Sequence[str]) -> Load:
    """Each text is sent once, and a client sends its next when its last has been answered."""
    with _serving() as (pid, port):
        started, cpu = perf_counter(), process_time()
        latencies = asyncio.run(_send(port, texts))
        return Load(perf_counter() - started, latencies, process_time() - cpu, peak_megabytes(pid))
