"""HTML that a scraper or an export left in a review."""

import html
import re

# Known names only, so that "price <cheap> and fair" keeps its words.
_BLOCK = "br|p|div|li|ul|ol|h[1-6]|hr|tr|td|th|table|blockquote"
_INLINE = "a|b|i|u|em|strong|span|font|img|input|sup|sub|small|code"
_ATTRIBUTES = r"(?:\s[^<>=]{1,40}=[^<>]{0,2000})?\s{0,4}/?"
TAG = re.compile(rf"</?(?:(?P<block>{_BLOCK})|{_INLINE}){_ATTRIBUTES}>", re.IGNORECASE)
_MARKUP = re.compile(rf"{TAG.pattern}|(?P<entity>&(?:amp;)?#?\w{{2,8}};)", re.IGNORECASE)


def strip_markup(text: str) -> tuple[str, list[int] | None]:
    """The text as a browser would show it, and the offset in `text` of each of its characters.

    The offsets end with `len(text)`, and are None when there is no markup. A tag always leaves
    white space behind, so that no word contains one.
    """
    plain: list[str] = []
    offsets: list[int] = []
    done = 0
    for match in _MARKUP.finditer(text):
        if match["entity"]:
            shown = html.unescape(html.unescape(match[0]))  # exports often escape twice
            if len(shown) != 1:
                continue
        else:
            shown = "\u2029" if match["block"] else " "
        plain += text[done : match.start()], shown
        offsets += range(done, match.start() + 1)
        done = match.end()
    if not plain:
        return text, None
    offsets += range(done, len(text) + 1)
    return "".join(plain) + text[done:], offsets
