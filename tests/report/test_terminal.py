import io

from aspectra import print_summary, summarize
from tests.report.worked import themed, worked_example


def test_the_summary_names_top_complaints_and_praise(capsys):
    print_summary(summarize(worked_example()))
    shown = " ".join(capsys.readouterr().out.split())
    assert 'Delivery 14 23% "delivery was late"' in shown
    assert shown.index("Top complaints") < shown.index("Top praise") < shown.index("Pizza 32 53%")
    assert "64 rows: 58 with opinions, 2 with no opinion found, 2 with no text" in shown


def test_review_text_brings_no_escapes_or_markup(capsys):
    words = "\x1b[2J\x9b1m[/b]\u202e:x:"
    print_summary(summarize([themed(f"{words} bad", (words, "bad", "negative", "[red]\x07A"))]))
    shown = capsys.readouterr().out
    assert "[red]A" in shown and "[2J1m[/b]:x: bad" in shown
    assert not set(shown) & set("\x1b\x9b\x07\u202e")


def test_a_terminal_without_chinese_still_gets_the_counts():
    file = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    print_summary(summarize([themed("电池不耐用", ("电池", "不耐用", "negative", "电池"))]), file)
    assert b"100%" in file.buffer.getvalue()


def test_too_few_reviews_for_a_theme_still_show_their_words(capsys):
    review = themed("Rude waiter", ("waiter", "Rude", "negative", None))
    print_summary(summarize([review]))
    assert 'No theme 1 100% "Rude waiter"' in " ".join(capsys.readouterr().out.split())
