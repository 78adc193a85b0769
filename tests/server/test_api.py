import json
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "reviews.csv"
JSON = {"Content-Type": "application/json"}


def metric(client, name):
    return float(re.search(rf"^{name} (\S+)", client.get("/metrics").text, re.MULTILINE)[1])


def test_one_text_gives_the_librarys_record(client, analyzer):
    text = "Great food but the service was dreadful."
    assert client.post("/analyze", json={"text": text}).json() == analyzer.analyze(text).to_dict()


def test_a_bad_text_does_not_fail_its_neighbours(client):
    body = json.dumps({"texts": ["Great lens.", None, ["x"], "Flimsy \ud83d strap."]})
    results = client.post("/analyze", content=body, headers=JSON).json()["results"]
    assert [result["status"] for result in results] == ["ok", "empty", "error", "ok"]
    assert results[3]["text"] == "Flimsy \ud83d strap."


def test_a_large_request_keeps_its_order(client):
    texts = [f"Nice lid. {' ' * 900}{number}" for number in range(100)]
    results = client.post("/analyze", json={"texts": texts}).json()["results"]
    assert [(result["row"], result["text"]) for result in results] == list(enumerate(texts, 1))


def test_concurrent_requests_share_batches_and_get_their_own_answers(client, analyzer):
    texts = [f"Room {number} was dirty. " * 3 + f"We left at {number}." for number in range(64)]
    before = metric(client, "aspectra_batch_texts_count")
    with ThreadPoolExecutor(32) as pool:
        answers = list(pool.map(lambda t: client.post("/analyze", json={"text": t}).json(), texts))
    assert answers == [analyzer.analyze(text).to_dict() for text in texts]
    assert metric(client, "aspectra_batch_texts_count") - before < len(texts)


def test_classify(client):
    body = {"text": "The speakers are tinny.", "aspects": ["speakers", "delivery"]}
    answer = client.post("/classify", json=body).json()
    assert [opinion["polarity"] for opinion in answer["speakers"]] == ["negative"]
    assert answer["delivery"] == []


@pytest.mark.parametrize(
    "body", ["{}", "{", '{"txt": "a"}', '{"texts": "a"}', "[" * 100_000], ids=len
)
def test_a_bad_body_is_explained(client, body):
    response = client.post("/analyze", content=body, headers=JSON)
    assert response.status_code in (400, 422)
    assert "body" in response.json()["detail"]


def test_an_upload_gives_a_report_or_says_why_not(client):
    assert "<html" in client.post("/report", content=EXAMPLE.read_bytes()).text
    response = client.post("/report?name=q3.csv&text_column=txt", content=EXAMPLE.read_bytes())
    assert response.json()["detail"].startswith("q3.csv has no column 'txt'")
    assert client.post("/report?name=../q3.csv", content=b"text\nfine").status_code == 422


def test_openapi_lists_the_routes(client):
    assert {"/analyze", "/classify", "/report"} <= client.get("/openapi.json").json()[
        "paths"
    ].keys()


def test_the_key_guards_all_but_health_and_the_page(guarded):
    wrong = {"Authorization": "Bearer sésame".encode()}
    assert guarded.post("/analyze", json={"text": "ok"}, headers=wrong).status_code == 401
    assert guarded.get("/metrics", headers=wrong).status_code == 401
    assert guarded.get("/health", headers=wrong).status_code == 200
    assert guarded.post("/analyze", json={"text": "ok"}).status_code == 200


def test_too_much_is_refused(guarded):
    assert guarded.post("/analyze", json={"text": "a" * 600}).status_code == 413
    assert guarded.post("/analyze", json={"texts": ["a"] * 4}).status_code == 413
    for route in "/analyze", "/report":
        assert guarded.post(route, content=iter([b" " * 600]), headers=JSON).status_code == 413


def test_a_full_queue_is_refused_and_recovers(guarded):
    head = b"POST /analyze HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer sesame\r\nContent-Length: 9"
    with socket.create_connection(("127.0.0.1", guarded.base_url.port)) as slow:
        slow.sendall(head + b"\r\n\r\n")
        wait_for(lambda: metric(guarded, "aspectra_open_requests") == 2)
        assert guarded.post("/analyze", json={"text": "ok"}).status_code == 429
    wait_for(lambda: guarded.post("/analyze", json={"text": "ok"}).status_code == 200)


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_the_command_finishes_its_requests_on_shutdown_and_logs_no_text():
    command = [sys.executable, "-m", "aspectra", "serve", "--port", "0"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    try:
        url = next(m[0] for line in server.stdout if (m := re.search(r"http://127\S+", line)))
        texts = [f"Private room {number} was dirty." for number in range(600)]
        with (
            httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
            ThreadPoolExecutor() as pool,
        ):
            answer = pool.submit(client.post, "/analyze", json={"texts": texts})
            wait_for(lambda: metric(client, "aspectra_batch_texts_count") > 0)
            server.send_signal(signal.SIGTERM)
            assert len(answer.result().json()["results"]) == 600
        log = server.communicate(timeout=30)[0]
    finally:
        server.kill()
    assert "shutdown complete" in log
    assert "Private" not in log
