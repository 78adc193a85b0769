"""Small labelled data that the tests share."""

# ruff: noqa: E501

from aspectra import Opinion, Result, Span

_LABELLED = [
    ("The food was great .", ("food", "great", "positive")),
    ("The service was slow .", ("service", "slow", "negative")),
    ("The room was okay .", ("room", "okay", "neutral")),
    ("Great screen but weak battery life .", ("screen", "Great", "positive"), ("battery life", "weak", "negative")),
    ("Rude staff and lovely food .", ("staff", "Rude", "negative"), ("food", "lovely", "positive")),
    ("The seats were not comfortable .", ("seats", "not comfortable", "negative")),
    ("The room was clean and quiet .", ("room", "clean", "positive"), ("room", "quiet", "positive")),
    ("The keys and the fan are noisy .", ("keys", "noisy", "negative"), ("fan", "noisy", "negative")),
]  # fmt: skip


def span(text, words):
    """The first place where `words` stand in `text`; None for None."""
    return words and Span.of(text, text.index(words), text.index(words) + len(words))


def record(text, *triplets):
    opinions = [Opinion(span(text, a), span(text, e), polarity) for a, e, polarity in triplets]
    return Result(text, opinions)


def labelled():
    return [record(*entry) for entry in _LABELLED]


def triplets(opinions):
    return [
        (o.aspect and o.aspect.text, o.expression and o.expression.text, o.polarity)
        for o in opinions
    ]
