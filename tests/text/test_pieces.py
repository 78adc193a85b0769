from aspectra.text.pieces import MAX_PIECES, stack


def test_spelling_variants_get_the_same_pieces(analyzer):
    word = analyzer.predictor.pieces.word
    assert word("isn’t") == word("isn't")
    assert word("cre\u0300me") == word("crème")
    assert word("👎") == word("thumbs") + word("down") + word("sign")


def test_every_word_has_between_one_and_a_few_pieces(analyzer):
    word = analyzer.predictor.pieces.word
    assert len(word("\u0301")) == 1
    assert len(word("xqzj" * 500)) == MAX_PIECES


def test_stack_points_at_the_ends_of_each_word(analyzer):
    pieces = analyzer.predictor.pieces
    batch = stack([pieces.encode(["isn't", "good"]), pieces.encode(["fine"])])
    assert batch.first.tolist() == [[0, 1, 4], [0, 1, 0]]
    assert batch.last.tolist() == [[0, 3, 4], [0, 1, 0]]
    assert batch.lengths.tolist() == [6, 3]
