import socket
import threading
import time
from contextlib import contextmanager

import httpx
import pytest
import uvicorn

from aspectra.server import Limits, create_app


@contextmanager
def serving(**options):
    """A client of a real server on a free loopback port."""
    server = uvicorn.Server(uvicorn.Config(create_app(**options), log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            yield client
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def client():
    with serving() as client:
        yield client


@pytest.fixture(scope="module")
def guarded():
    """A server with a key and small limits."""
    with serving(api_key="sesame", limits=Limits(500, 3, 1, 500, 1, 20, 100)) as client:
        client.headers["Authorization"] = "Bearer sesame"
        yield client
