import asyncio

import aspectra
from aspectra.server.batching import Batcher


def serve_at_once(texts):
    """The results of a request for each text, and the sizes of the batches."""
    sizes = []

    async def send():
        batcher = Batcher(aspectra.load(), sizes.append)
        return await asyncio.gather(*(batcher.analyze([text]) for text in texts))

    return [result for [result] in asyncio.run(send())], sizes


def sentences(lengths):
    return [
        f"The {thing} was {'very ' * n}bad" for thing in ("soup", "bed") for n in range(lengths)
    ]


def test_lone_sentences_go_with_their_length_and_each_gets_its_own_answer(monkeypatch):
    monkeypatch.setattr("aspectra.server.batching.cores", lambda: 2)
    texts = sentences(5)
    results, sizes = serve_at_once(texts)
    assert results == list(map(aspectra.load().analyze, texts))
    assert sizes == [4, 4, 2]


def test_no_sentence_is_held_back_beside_other_work():
    texts = [*sentences(8), "Fine soup. Awful bed.", None, "Half an emoji \ud83d", ""]
    results, sizes = serve_at_once(texts)
    assert results == list(map(aspectra.load().analyze, texts))
    assert sizes == [len(texts)]
