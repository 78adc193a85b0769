"""Reviews with everything that upsets offsets."""

import unicodedata

from hypothesis import strategies as st

_FRAGMENTS = [
    *("The food was great", "rude staff", "isn't cheap", "slow delivery", "the chef’s", "but"),
    *(" ", " ", "  ", "\t", "\xa0", "\r\n", "\n", ". ", "!!! ", ", ", "…"),
    *("😍😍", "👍🏽", "👨‍👩‍👧", "屏幕", "İ", "ß", unicodedata.normalize("NFD", "crème brûlée")),
    *("<br />", "<b>", "&amp;", "&hellip;", "[SEP]", "\ud83d", "\x00"),
]

reviews = st.lists(st.sampled_from(_FRAGMENTS) | st.text(max_size=4), max_size=14).map("".join)
