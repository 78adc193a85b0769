"""Any Hugging Face encoder, aligned to words."""

from pathlib import Path
from typing import Any, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from aspectra.errors import AspectraError
from aspectra.nn.dropout import use_pooled_dropout
from aspectra.runtime.folder import TOKENIZER, reading
from aspectra.text.pieces import PieceEncoder

ARCHITECTURE = "encoder.json"
POSITIONS = 512
"""The longest sentence needs nearly this many."""
SUITABLE = "Use one of the BERT, RoBERTa or MiniLM kind."


class Transformer(nn.Module):
    """A pretrained encoder and its tokenizer. It saves all that it needs to load offline."""

    def __init__(self, model: Any, tokenizer: Tokenizer) -> None:
        super().__init__()
        use_pooled_dropout(model)
        self.model = model
        self.pieces = PieceEncoder(tokenizer)
        self.size: int = model.config.hidden_size

    @classmethod
    def pretrained(cls, name: str) -> Self:
        """From the Hugging Face hub or a local folder."""
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            model = AutoModel.from_pretrained(name, use_safetensors=True, dtype=torch.float32)
            tokenizer = AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise AspectraError(
                f"Cannot load the encoder {name!r} ({cause}). Give the name of a Hugging Face "
                "model with safetensors weights, or a folder that holds one."
            ) from error
        if fault := _fault(model.config, tokenizer):
            raise AspectraError(f"The encoder {name!r} {fault}. {SUITABLE}")
        return cls(model, tokenizer.backend_tokenizer)

    @classmethod
    def restore(cls, folder: Path) -> Self:
        """The saved architecture and tokenizer. The owner loads the weights with its own."""
        with reading(folder / ARCHITECTURE) as path:
            config = AutoConfig.from_pretrained(path)
            model = AutoModel.from_config(config)  # type: ignore[no-untyped-call]
        with reading(folder / TOKENIZER) as path:
            return cls(model, Tokenizer.from_file(str(path)))

    def save_assets(self, folder: Path) -> None:
        self.model.config.to_json_file(folder / ARCHITECTURE)
        self.pieces.tokenizer.save(str(folder / TOKENIZER), pretty=False)

    def forward(
        self,
        ids: Tensor,
        lengths: Tensor | None = None,
        shift: Tensor | None = None,
        segments: Tensor | None = None,
    ) -> Tensor:
        """The state of each piece. `shift` [batch, hidden] is added to every input embedding.

        `segments` [batch, pieces] marks a second text with 1, for an encoder that has segments.
        """
        embeddings = self.model.get_input_embeddings()(ids)  # [batch, pieces, hidden]
        if shift is not None:
            embeddings = embeddings + shift[:, None]
        mask = None
        if lengths is not None:
            mask = torch.arange(ids.shape[1], device=ids.device) < lengths[:, None]
        inputs = {"inputs_embeds": embeddings, "attention_mask": mask}
        if segments is not None and getattr(self.model.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = segments
        states: Tensor = self.model(**inputs)[0]
        return states


def _fault(config: Any, tokenizer: Any) -> str | None:
    if getattr(config, "is_encoder_decoder", False):
        return "is an encoder-decoder"
    if not hasattr(tokenizer, "backend_tokenizer"):
        return "has no tokenizer.json"
    if tokenizer.backend_tokenizer.num_special_tokens_to_add(False) != 2:
        return "does not put a text between a start and an end token"
    if (positions := getattr(config, "max_position_embeddings", POSITIONS)) < POSITIONS:
        return f"has {positions} positions, and a long sentence needs {POSITIONS}"
    return None


def word_states(states: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """The mean of each word's first and last piece: [batch, words, hidden]."""
    rows = torch.arange(states.shape[0], device=states.device)[:, None] * states.shape[1]
    flat = states.flatten(0, 1)
    return (
        nn.functional.embedding(rows + first, flat) + nn.functional.embedding(rows + last, flat)
    ) / 2
