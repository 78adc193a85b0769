"""An encoder either ends in a folder that is served, or is refused before any training."""

import shutil

import pytest
from tokenizers import processors
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedTokenizerFast

import aspectra
from aspectra import AspectraError
from aspectra.nn.transformer import Transformer
from aspectra.training import run, train
from tests.samples import labelled

SIZES = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1}


@pytest.fixture
def encoder(tiny_encoder, tmp_path):
    def encoder(kind, **sizes):
        folder = shutil.copytree(tiny_encoder, tmp_path / kind)
        n_pieces = AutoConfig.from_pretrained(folder).vocab_size
        config = AutoConfig.for_model(kind, vocab_size=n_pieces, **SIZES, **sizes)
        AutoModel.from_config(config).save_pretrained(folder)
        return str(folder)

    return encoder


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr(run, "fit", lambda *_, **__: pytest.fail("training began"))


def test_an_encoder_whose_attention_is_not_fused_is_served(encoder, tmp_path):
    outcome = train(labelled(), tmp_path / "m", encoder=encoder("distilbert"), epochs=1, quiet=True)
    results = aspectra.load(outcome.folder).analyze_many(["Hi", "we walked on " * 40])
    assert [result.status for result in results] == ["ok", "ok"]


@pytest.mark.parametrize(
    ("kind", "sizes", "message"),
    [
        ("t5", {"d_ff": 32, "num_decoder_layers": 1}, "is an encoder-decoder"),
        ("bert", {"max_position_embeddings": 64}, "has 64 positions"),
        ("electra", {"embedding_size": 16}, "cannot be run and exported"),
    ],
)
def test_an_unsuited_encoder_is_refused(encoder, no_training, tmp_path, kind, sizes, message):
    with pytest.raises(AspectraError, match=message):
        train(labelled(), tmp_path / "m", encoder=encoder(kind, **sizes), quiet=True)


def test_a_failing_export_is_found_first(tiny_encoder, no_training, tmp_path, monkeypatch):
    def unsupported(*_, **__):
        raise RuntimeError("no such operator")

    monkeypatch.setattr("torch.onnx.export", unsupported)
    with pytest.raises(AspectraError, match="no such operator"):
        train(labelled(), tmp_path / "m", encoder=tiny_encoder, quiet=True)


def test_a_tokenizer_without_start_and_end_tokens_is_refused(encoder):
    folder = encoder("bert")
    backend = AutoTokenizer.from_pretrained(folder).backend_tokenizer
    backend.post_processor = processors.ByteLevel()
    PreTrainedTokenizerFast(tokenizer_object=backend).save_pretrained(folder)
    with pytest.raises(AspectraError, match="a start and an end token"):
        Transformer.pretrained(folder)
