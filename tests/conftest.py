import os
import string

import pytest
from hypothesis import settings

import aspectra
from tests.samples import labelled

# The models here are tiny, and on a busy machine PyTorch's threads only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def analyzer():
    return aspectra.load()


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a real, untrained, two-layer BERT that knows the sample sentences' words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = sorted({word for record in labelled() for word in record.text.lower().split()})
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters, *string.punctuation]
    pieces = dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters)])
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=2, **sizes)).save_pretrained(
        folder
    )
    return str(folder)
