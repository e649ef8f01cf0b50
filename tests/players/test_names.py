import pytest

from jiule.players.names import clean_name


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("  小明\t\n🀄 ", "小明 🀄"),
        ("👨‍👩‍👧", "👨‍👩‍👧"),
        ("e\u0301", "é"),
        ("a\u202eb\0", "ab"),
        ("<b>=1+1</b>", "<b>=1+1</b>"),
        ("Abbott", "Abbott"),
        *((name, None) for name in ("", " \u3164\u200b", "x" * 25, "a" + "\u0338" * 9,
          "系 统", "官方客服", "The House", "ＨＯＵＳＥ", "h0use", "hоuse",
          "[BOT]", "LuckyBot", "b o t", "機器人", "🤖")),
    ],
)  # fmt: skip
def test_names_are_normalised_bounded_and_cannot_pass_for_the_house_or_a_bot(given, kept):
    if kept is None:
        with pytest.raises(ValueError, match="name"):
            clean_name(given, "p_1")
    else:
        assert clean_name(given, "p_1") == kept


@pytest.mark.parametrize(
    "name",
    [
        "王\U0002ebf0", "\U0002ebf0", "\U000323b0明",  # Han, newer than Python's tables
        "\ufa19田", "\U0002f800",  # Han that NFC would swap for another
        "葛\U000e0100城", "王\ue863",  # a Han variant, and one from a private font
        "\U00011f04\U00011f12",  # Kawi, a newer script
        "علی\u200cرضا", "דן\u200f",  # Persian and Hebrew, with their invisible marks
        "ᠨᠠᠷ\u180eᠠ", "ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ",  # Mongolian
        "അവന്\u200d", "জ\u09df",  # Malayalam and Bengali
        "ကျော်", "བསྒྲུབས",  # Burmese and Tibetan, with runs of marks
        "สม\u200bชาย",  # Thai
        "किरण", "สมศักดิ์ น้ำฝน", "مُحَمَّد", "முருகன்",  # Vowels that are marks
        "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
    ],
    ids=ascii,
)  # fmt: skip
def test_a_name_in_any_script_is_kept_as_typed(name):
    assert clean_name(name, "p_1") == name


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("a\ud800", "U\\+D800"),
        ("a\uffff", "U\\+FFFF"),
        ("\u2065\U000e0001", "visible"),
        ("系\u3164统", "house"),
        ("admin\u2800mei", "house"),
        ("ad\u3164min", "house"),
        ("a" + "\u0903" * 20, "pile"),
        ("系\u200c\U000e0041统", "house"),
        ("a" + "\u0338\u200d" * 9, "pile"),
    ],
    ids=ascii,
)
def test_a_name_that_cannot_be_kept_is_refused_with_the_reason(name, reason):
    with pytest.raises(ValueError, match=reason):
        clean_name(name, "p_1")
