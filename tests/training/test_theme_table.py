import string

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from aspectra.runtime.folder import Manifest
from aspectra.themes import open_themes
from aspectra.training.theme_table import add_theme_table
from tests.samples import record


def test_an_english_folder_carries_the_bundled_table(tmp_path):
    add_theme_table(tmp_path, "en", [])
    assert open_themes(tmp_path).table.config == open_themes().table.config


def test_another_language_gets_a_table_from_its_own_encoder(tmp_path):
    said = [
        ("屏幕", "清晰"),
        ("屏幕", "模糊"),
        ("屏幕", "太暗"),
        ("电池", "耐用"),
        ("电池", "发热"),
    ]
    results = [record(f"{aspect}{e}。", (aspect, e, "neutral")) for aspect, e in said]
    letters = {letter for result in results for letter in result.text} | set("价格")
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *sorted(letters),
        *string.ascii_lowercase,
    ]
    encoder = tmp_path / "encoder"
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(encoder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "intermediate_size": 16, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)).save_pretrained(
        encoder
    )
    Manifest(family="span", language="zh", settings={"encoder": str(encoder)}).write(tmp_path)

    add_theme_table(tmp_path, "zh", [result.text for result in results])

    finder = open_themes(tmp_path)
    themes = finder.discover(results)
    assert [r.opinions[0].theme for r in finder.assign(results, themes)] == [a for a, _ in said]
    assert finder.table.embed(["价格"]).any()  # in the texts' script, though not in the texts
