import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import pytest

from aspectra import AspectraError
from aspectra.corpora import catalogue

CONTENT = b"Great food .####[([1], [0], 'POS')]\n"


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """The one file of a one-benchmark catalogue, served on this machine."""
    served = tmp_path / "origin/owner/repo/abc/the data.txt"
    served.parent.mkdir(parents=True)
    served.write_bytes(CONTENT)
    digest = hashlib.sha256(CONTENT).hexdigest()
    pinned = catalogue.Pinned(file="toy/test.txt", path=served.name, sha256=digest)
    collection = catalogue.Collection(
        repository="owner/repo",
        commit="abc",
        authors="",
        terms="",
        convention="toy",
        benchmarks={"toy/food": {"test": pinned}},
    )
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "origin")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(catalogue, "ORIGIN", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(catalogue, "catalogue", lambda: {"toy/food": collection})
        monkeypatch.setenv("ASPECTRA_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served
        server.shutdown()


def test_a_benchmark_is_downloaded_once(origin):
    [record] = catalogue.load_benchmark("toy/food", "test")
    assert (record.text, record.convention) == ("Great food .", "toy")
    origin.unlink()
    assert catalogue.load_labelled("toy/food", "test")[0].opinions == record.opinions


def test_a_changed_download_is_refused_and_not_kept(origin, tmp_path):
    origin.write_bytes(CONTENT + b"\n")
    with pytest.raises(AspectraError, match="not the published one"):
        catalogue.fetch("toy/food", "test")
    assert not (tmp_path / "cache").exists()


def test_a_damaged_copy_is_named(origin):
    catalogue.fetch("toy/food", "test").write_bytes(b"")
    with pytest.raises(AspectraError, match=r"Delete .*test\.txt"):
        catalogue.fetch("toy/food", "test")


def test_a_failed_download_says_where_to_put_the_file(origin):
    origin.unlink()
    with pytest.raises(AspectraError, match=r"404.*Save it as .*test\.txt"):
        catalogue.fetch("toy/food", "test")


def test_unknown_names(origin):
    with pytest.raises(AspectraError, match="Did you mean 'toy/food'"):
        catalogue.load_labels("toy/fod", "test")
    with pytest.raises(AspectraError, match=r"no dev split\. It has: test"):
        catalogue.load_labels("toy/food", "dev")
    with pytest.raises(AspectraError, match="is a folder"):
        catalogue.load_labels(origin.parent, "test")
    with pytest.raises(AspectraError, match="only a benchmark has splits"):
        catalogue.load_split(str(origin), "dev", "test")


def test_every_collection_is_pinned_and_credited_in_the_docs():
    page = (Path(__file__).parents[2] / "docs/data.md").read_text(encoding="utf-8")
    for name, collection in catalogue.catalogue().items():
        assert len(collection.commit) == 40
        assert all(len(pinned.sha256) == 64 for pinned in collection.benchmarks[name].values())
        assert f"`{name.partition('/')[0]}/" in page
        assert collection.authors in page
