import pytest

from benchmarks.case_study import study
from tests.models.classifiers import build, write_vectors


@pytest.mark.parametrize(
    ("name", "shown"), [("bigcn", "food~was (noun)"), ("rgat", "was (nsubj) ")]
)
def test_the_case_study_shows_the_edge_from_the_aspect_to_its_verb(name, shown, tmp_path):
    lines = list(study(build(name, write_vectors(tmp_path / "vectors.txt"))))
    assert lines[0].startswith(f"{name}: 'food was okay, nothing special', food: ")
    assert shown in lines[2]
