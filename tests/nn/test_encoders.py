import numpy as np
import pytest
import spacy
import torch

from aspectra.errors import AspectraError
from aspectra.nn.encoders import StaticEncoder, pretrained_encoder
from aspectra.nn.vectors import find_vectors

GLOVE = "Food 9 9\nfood 1 2\nParis 3 4\n. . . 5 6\nn't 7 8\n"


@pytest.fixture
def glove(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text(GLOVE)
    return path


@pytest.mark.parametrize("content", [GLOVE, "\ufeff5 2\r\n" + GLOVE.replace("\n", " \r\n") + "\n"])
def test_words_are_found_in_any_case_and_missing_ones_are_zero(content, glove):
    glove.write_bytes(content.encode())
    text = pretrained_encoder(str(glove))([("FOOD", "paris", "wasn’t", "zorb"), (". . .",)])
    assert text.states[0].tolist() == [[1, 2], [3, 4], [7, 8], [0, 0]]
    assert text.states[1].tolist() == [[5, 6], [0, 0], [0, 0], [0, 0]]


@pytest.mark.parametrize("content", [b"a 1 2\nb 1\n", b"a 1 2\nb x y\n", b"", b"PK\x03\x04\xff"])
def test_a_bad_vector_file_is_named(content, glove):
    glove.write_bytes(content)
    with pytest.raises(AspectraError, match=r"glove\.txt, at line \d"):
        find_vectors(str(glove))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("glove.840B.300d.txt", "curl -LO"),
        ("xx_core_absent_lg", "python -m spacy download xx_core_absent_lg"),
        ("en_core_web_sm", "has no word vectors"),
    ],
)
def test_missing_vectors_give_the_way_out(name, message):
    with pytest.raises(AspectraError, match=message):
        pretrained_encoder(name)


def test_vectors_come_from_a_spacy_pipeline_and_then_from_a_saved_folder(tmp_path):
    nlp = spacy.blank("xx")
    nlp.vocab.set_vector("Food", np.array([1, 2], "f"))
    nlp.to_disk(tmp_path / "pipeline")
    find_vectors(str(tmp_path / "pipeline")).save(tmp_path)
    assert find_vectors(str(tmp_path))(["food", "zorb"]).tolist() == [[1, 2], [0, 0]]


def test_only_the_tuned_words_of_a_batch_get_a_gradient(glove):
    encoder = StaticEncoder(find_vectors(str(glove)), tuned=["zorb", "food"])
    states = encoder([("food", "Paris", "food")]).states
    states.sum().backward()
    assert states[0, 1].tolist() == [3, 4]
    assert encoder.weight.grad.is_sparse
    assert encoder.weight.grad.to_dense().tolist() == [[0, 0], [2, 2]]
    assert 0 < encoder.weight[0].abs().max() <= 0.25


def test_a_transformers_states_line_up_with_words_before_a_second_segment(tiny_encoder):
    encoder = pretrained_encoder(tiny_encoder).eval()
    text = encoder([("xyz", "food"), ("the", "room", "was", "okay")], [("food",), ("room",)])
    pieces = ["[CLS]", "x", "##y", "##z", "food", "[SEP]", "food", "[SEP]"]
    ids = torch.tensor([[*map(encoder.transformer.pieces.tokenizer.token_to_id, pieces)]])
    [states] = encoder.transformer.model(ids, token_type_ids=torch.tensor([[0] * 6 + [1] * 2]))[0]
    wanted = torch.stack([(states[1] + states[3]) / 2, states[4], *torch.zeros(2, 32)])
    torch.testing.assert_close(text.states[0], wanted)
    torch.testing.assert_close(text.summary[0], states[0])


def test_a_transformer_reads_a_text_longer_than_its_positions(tiny_encoder):
    states = pretrained_encoder(tiny_encoder)([("abcdefg", "food") * 400]).states
    assert states.shape == (1, 800, 32)
    assert states.any(2).all()
