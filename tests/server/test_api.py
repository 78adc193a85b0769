import gzip
import io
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
import xlsxwriter

from aspectra import AspectraError
from aspectra.server import create_app
from tests.server.conftest import serving

EXAMPLE = Path(__file__).parents[2] / "examples" / "reviews.csv"
JSON = {"Content-Type": "application/json"}


def metric(client, name):
    found = re.search(rf"^{re.escape(name)} (\S+)", client.get("/metrics").text, re.MULTILINE)
    return float(found[1]) if found else 0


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


@pytest.mark.parametrize("name", ["../q3.tsv", "export (1)", ".out", "𠀀" * 70 + ".csv"], ids=len)
def test_an_upload_may_have_any_name(client, name):
    assert client.post("/report", params={"name": name}, content=b"text\nFine.").status_code == 200


def test_a_form_is_not_read_as_reviews(client):
    response = client.post("/report", files={"file": EXAMPLE.read_bytes()})
    assert response.status_code == 415
    assert "--data-binary" in response.json()["detail"]


def test_an_uploads_error_names_an_option_that_the_route_has(client):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name in "May", "June":
            book.add_worksheet(name).write_column(0, 0, ["review", "Great lens."])
    response = client.post("/report?name=q2.xlsx", content=file.getvalue())
    assert response.json()["detail"].endswith("Choose one with sheet.")
    assert client.post("/report?name=q2.xlsx&sheet=June", content=file.getvalue()).is_success


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")
@pytest.mark.parametrize("rows", [100, 1_000], ids=["while analysing", "while receiving"])
def test_a_full_disk_is_the_servers_fault(client, rows):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, limits[1]))
    try:
        response = client.post("/report", content=b"text\n" + b"Fine.\n" * rows)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert response.status_code == 507


@pytest.mark.parametrize("unsent", [0, 1])
def test_an_upload_whose_client_leaves_is_dropped_quietly(client, monkeypatch, unsent):
    finished = []
    monkeypatch.setattr("aspectra.jobs.Observer.analysed", finished.append)
    dropped = 'aspectra_request_seconds_count{route="/report",status="400"}'
    body = b"text\n" + b"".join(b"Room %d was dirty.\n" % number for number in range(2_000))
    before = metric(client, dropped)
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as leaving:
        head = b"POST /report HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n"
        leaving.sendall(head % (len(body) + unsent) + body)
        wait_for(lambda: metric(client, "aspectra_open_requests") == 2)
    wait_for(lambda: metric(client, "aspectra_open_requests") == 1)
    assert metric(client, dropped) == before + 1
    assert not finished


def test_a_missing_content_type_is_named(client):
    response = client.post("/analyze", content="{}", headers={"Content-Type": "text/plain"})
    assert "Content-Type: application/json" in response.json()["detail"]


def test_a_text_that_cannot_be_classified_is_not_quoted(client):
    text = "La comida estaba muy rica pero el servicio fue muy lento y caro para nosotros."
    response = client.post("/classify", json={"text": text, "aspects": ["food"]})
    assert response.json()["detail"].startswith("Cannot classify the text: it is not in")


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


def test_a_key_may_end_in_a_newline_but_not_be_empty():
    with pytest.raises(AspectraError, match="empty"):
        create_app(api_key="")
    with serving(api_key="sesame\n") as client:
        assert client.get("/metrics", headers={"Authorization": "Bearer sesame"}).is_success


def test_a_small_request_cannot_ask_for_unbounded_work(guarded):
    body = {"text": "Slow delivery. " * 4, "aspects": ["delivery"]}
    assert guarded.post("/classify", json=body).status_code == 200
    assert guarded.post("/classify", json=body | {"aspects": ["a", "b"]}).status_code == 413
    for rows in b"ok\n" * 21, b"Slow delivery. " * 40:
        assert guarded.post("/report", content=gzip.compress(b"text\n" + rows)).status_code == 413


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
