import torch
from torch import nn
from torch.func import functional_call
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from aspectra.nn.vectors import folded


def pad(rows):
    return pad_sequence([torch.as_tensor(row) for row in rows], batch_first=True)


def embed(encoder, sentences):
    """[batch, words, size], with a dense gradient for tuned vectors."""
    words = [folded(word) for sentence in sentences for word in sentence]
    vectors = encoder.table(words)
    if encoder.tuned:
        rows = torch.tensor([encoder.tuned.get(word, -1) for word in words])
        tuned = F.embedding(rows.clamp(min=0), encoder.weight)
        vectors = torch.where(rows[:, None] >= 0, tuned, vectors)
    return pad(vectors.split([len(sentence) for sentence in sentences]))


def bilstm(layer, x, lengths):
    """PyTorch's own bidirectional LSTM on packed sentences."""
    weights = dict(layer.forwards.named_parameters())
    weights |= {f"{name}_reverse": value for name, value in layer.backwards.named_parameters()}
    sizes = layer.forwards.input_size, layer.forwards.hidden_size
    lstm = nn.LSTM(*sizes, batch_first=True, bidirectional=True, device="meta")
    packed = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(functional_call(lstm, weights, (packed,))[0], batch_first=True)[0]


def offset(at, reading):
    first, last = reading.questions[0].span
    return at - first if at < first else max(at - last, 0)


def masks(batch):
    """Which places hold a word, and which a word of the aspect."""
    aspect = pad([[offset(at, r) == 0 for at in range(len(r.words))] for r in batch])
    return pad([[True] * len(r.words) for r in batch]), aspect
