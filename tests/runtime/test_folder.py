import json
import shutil

import pytest

import aspectra
from aspectra import AspectraError
from aspectra.runtime.folder import BUNDLED, CONFIG, GRAPH, TOKENIZER


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "model")


@pytest.mark.parametrize("name", [CONFIG, GRAPH, TOKENIZER])
def test_a_missing_or_cut_file_is_named_in_one_line(folder, name):
    path = folder / name
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(AspectraError, match=rf"^.*{name} is damaged.*again\.$"):
        aspectra.load(folder)
    path.unlink()
    with pytest.raises(AspectraError, match=f"has no {name}"):
        aspectra.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "Upgrade Aspectra"), ({"family": "spam"}, "Did you mean 'span'")],
)
def test_a_folder_that_this_release_cannot_read_says_why(folder, change, message):
    (folder / CONFIG).write_text(json.dumps(json.loads((folder / CONFIG).read_text()) | change))
    with pytest.raises(AspectraError, match=message):
        aspectra.load(folder)


def test_a_missing_folder(tmp_path):
    with pytest.raises(AspectraError, match="no model folder"):
        aspectra.load(tmp_path / "nowhere")


def test_the_bundled_model_is_small():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir() if path.is_file()) <= 30e6
