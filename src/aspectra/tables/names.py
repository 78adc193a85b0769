"""What a column's name says about its part in a review."""

import re
import unicodedata
from typing import Literal

Role = Literal["text", "side", "title", "rating", "date", "id"]
"""A `side` is the pros or the cons."""

# For each role, names from the most telling to the least, without the words in _FILLER.
_NAMES: dict[Role, str] = {
    "text": "text, content, body, review, reviews, comment, comments, feedback, verbatim, "
    "kommentar, commentaire, comentario, avis, rezension, reseña, recensione, 评论, 评价, opinion, "
    "message, sentence, tweet, remarks, testimonial, complaint, complaint narrative, "
    "description, answer, response, responses, bewertung",
    "side": "pros, cons, pro, con, positive, negative, positives, negatives, liked, disliked, "
    "likes, dislikes, advantages, disadvantages",
    "title": "title, headline, summary, subject, heading, header, titel, titre, título",
    "rating": "rating, star rating, stars, star, overall rating, overall, rating overall, score, "
    "overall score, rating value, ratings, nps, csat, rate, sterne, bewertung, note, grade",
    "date": "date, created, created at, date created, submit date and time, submitted, "
    "submitted at, published, published at, date published, posted, recorded date, timestamp, "
    "datetime, time, unix time, at, end date, when, datum, fecha",
    "id": "id, response id, respondent id, ticket id, comment id, feedback id, uuid",
}
_RANKS = {
    role: {name: rank for rank, name in enumerate(names.split(", "))}
    for role, names in _NAMES.items()
}
_FILLER = frozenset({"review", "reviews", "full", "original", "utc", "your", "the", "of"})
_WRITERS = frozenset({"customer", "user", "guest", "reviewer", "client", "patient", "employee"})
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

_COMPANY = (
    r"\b(developer|dev|company|owner|business|management|manager|seller|merchant|host|hotel"
    r"|brand|agent|store|shop|vendor|our|admin|support|staff)\b"
)
_REPLY = re.compile(
    r"\b(repl(y|ies|ied)|antwort|réponse|respuesta)\b"
    rf"|(?=.*{_COMPANY}).*\b(responses?|answers?)\b"
    r"|^(developer|company|owner|management|seller|merchant|agent|admin|internal) (comment|note)"
    r"|^response (text|body|content|date|from)"
)
_OTHER = re.compile(
    r"\b(name|username|author|reviewer|e ?mail|address|url|link|location|city|country|id|phone"
    r"|product|item|category|categories|device|agent|tags?|surname|contact)\b"
)
_ASKS = re.compile(
    r"^(what|how|why|please|tell|describe|explain|any|is there|do you|q ?\d"
    r"|suggestions? (for|to|on)|reasons? for (your|the|this) (score|rating))"
)
_ASKS_WHO = re.compile(
    r"\byour (first and |\w+ )?(last )?(name|surname|e ?mail|address|phone|job title|details)\b"
    r"|^who\b(?!.*why)|\bname of\b|\bwhere (do you live|are you from)|^how .*\b(contact|reach) you$"
)
_MORE_COMMENTS = re.compile(
    rf"(?!.*({_COMPANY}|internal|translat)).*\b(comments?|feedback|suggestions?)( \d+)?"
)
_HINTS: dict[Role, re.Pattern[str]] = {
    "text": re.compile(r"\b(text|reviews?|comments?|feedback|verbatims?|suggestions?)$"),
    "rating": re.compile(r"\b(rat(e|ing)|stars?|score|satisf\w+|recommend|nps)\b"),
    "date": re.compile(r"\b(date|time|timestamp|created|submitted|published|posted|day|month)\b"),
}
_NOT_THE_REVIEWS = re.compile(
    r"\b(average|avg|count|number|total|helpful\w*|sentiment|confidence|birth|joined|duration)\b"
)


def spelled(name: str) -> str:
    """A name as lower-case words: "review text" for `reviewText` and `Review_Text `."""
    name = _HUMP.sub(" ", unicodedata.normalize("NFKC", name[:300]))
    return " ".join(_WORD.findall(name.lower()))


def rank(name: str, role: Role) -> int | None:
    """How well a name fits a role, from 0 for the best; None if it is no name for it."""
    words = spelled(name).split()
    filler = _FILLER | _WRITERS if role in ("text", "rating") else _FILLER
    core = [word for word in words if word not in filler] or words[-1:]
    return _RANKS[role].get(" ".join(core))


def hints_at(name: str, role: Role) -> bool:
    """Whether a longer name, such as a survey question, has a word of the role in it."""
    words = spelled(name)
    return (
        role in _HINTS and bool(_HINTS[role].search(words)) and not _NOT_THE_REVIEWS.search(words)
    )


def names_text(name: str) -> bool:
    return rank(name, "text") is not None or rank(name, "side") is not None


def is_doubtful(name: str) -> bool:
    """Whether a name for text may as well mean the product's blurb or the company's answer."""
    return spelled(name) in ("description", "answer", "response", "responses")


def is_question(name: str) -> bool:
    words = spelled(name)
    return name.rstrip().endswith("?") or "open ended" in words or bool(_ASKS.match(words))


def is_reply(name: str) -> bool:
    """Whether the column holds the company's answer, or its date."""
    return not is_question(name) and bool(_REPLY.search(spelled(name)))


def is_other(name: str) -> bool:
    """Whether the column describes the writer or the product, however wordy its cells are."""
    words = spelled(name)
    if is_question(name):
        return bool(_ASKS_WHO.search(words))
    return words in _WRITERS or (bool(_OTHER.search(words)) and not hints_at(name, "text"))


def is_more_comments(name: str) -> bool:
    """Whether the column is one of the writer's several, as `Food comments` is."""
    return bool(_MORE_COMMENTS.fullmatch(spelled(name)))
