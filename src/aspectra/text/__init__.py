"""Sentences and words, with offsets into the untouched text."""

from aspectra.text.sentences import Sentence, split_sentences, split_words

__all__ = ["Sentence", "split_sentences", "split_words"]
