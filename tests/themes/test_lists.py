import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectra import AspectraError
from aspectra.themes import check_themes, read_themes, write_themes


@given(st.dictionaries(st.text().filter(str.strip), st.text(), min_size=1, max_size=4))
def test_any_themes_come_back_from_their_file_in_order(tmp_path_factory, themes):
    path = tmp_path_factory.getbasetemp() / "themes.toml"
    write_themes(themes, path)
    assert list(read_themes(path).items()) == list(themes.items())


def test_a_file_from_notepad_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "themes.toml"
    path.write_bytes('"Café" = "x"\r\nPrice = ["cost", "fees"]\r\n'.encode("utf-8-sig"))
    assert read_themes(path) == {"Café": "x", "Price": "cost, fees"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no themes"),
        (b"Price = cost", "line 1.*quotes round both parts"),
        (b'"Price" = "a"\n"Price" = "b"\n', "stands twice"),
        ("“Price” = “cost”".encode(), "curly quotes"),
        (b'[themes]\nPrice = "cost"', r"'themes'.*without \[sections\]"),
        (b"Price = 3", "'Price' with something other than text"),
        (b'" " = "cost"', "Give each theme a name"),
        ('"Café" = "x"'.encode("cp1252"), "Save it as UTF-8"),
        (b"a = " + b"[" * 5_000, "not a themes file"),
        (b"".join(b'a%d = ""\n' % n for n in range(1_001)), "1,001 themes"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    path = tmp_path / "themes.toml"
    path.write_bytes(content)
    with pytest.raises(AspectraError, match=f"themes.toml.*{message}"):
        read_themes(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(AspectraError, match=r"no themes file at .*gone"):
        check_themes(tmp_path / "gone")


def test_names_alone_are_themes():
    assert check_themes(["Price", "Food"]) == {"Price": "", "Food": ""}
