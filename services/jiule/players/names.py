"""What a player may be called."""

import re
import unicodedata
from collections.abc import Collection
from functools import partial
from itertools import groupby
from typing import Final

from jiule.rules.players import PlayerKind, kind_of

MAX_NAME: Final = 24

# Controls, and the marks that reverse the text around them. No script needs them in a name.
_CONTROLS: Final = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ufeff]"
)
# Any space but the narrow one that Mongolian puts before a suffix.
_SPACES: Final = re.compile(r"[^\S\u202f]+")
# Letters and symbols that draw nothing, and unassigned code points that Unicode says never will.
_BLANKS: Final = re.compile(
    "[\u115f\u1160\u3164\uffa0\u2800\u2065\ufff0-\ufff8\U000e0000-\U000e0fff]"
)
_LOOKALIKES: Final = str.maketrans("0оοσ1ιіеε3ѕ5$вьβтτһнηυаαмуԁ", "ooooiiieeesssbbbtthhhuaamyd")
_STAFF: Final = "house|system|admin|dealer|official", "系[统統]|官方|客服|管理[员員]|荷官"
_BOTS: Final = "bot|robot", "[机機]器人|🤖"


def clean_name(text: str, player_id: str) -> str:
    """Tidies spaces and controls, and keeps the rest as typed.

    Raises ValueError with the reason.
    """
    if len(text) > 20 * MAX_NAME:
        raise ValueError(f"a name is {MAX_NAME} characters at most")
    if broken := next(filter(_is_no_character, text), None):
        raise ValueError(f"a name cannot hold U+{ord(broken):04X}, which is not a character")
    name = _composed(_SPACES.sub(" ", _CONTROLS.sub("", text)).strip())
    if not any(map(_is_visible, name)):
        raise ValueError("a name needs a visible character")
    if len(name) > MAX_NAME:
        raise ValueError(f"a name is {MAX_NAME} characters at most")
    if piles_marks(name):
        raise ValueError("a name cannot pile marks on one character")
    is_bot = kind_of(player_id) is PlayerKind.BOT
    if _passes_for(name, *_STAFF) or (not is_bot and _passes_for(name, *_BOTS)):
        raise ValueError("that name could be taken for the house or a bot")
    return name


def default_name(player_id: str) -> str:
    return f"玩家{int(player_id[-5:], 16) % 100_000:05}"


def piles_marks(text: str) -> bool:
    # Tibetan and Burmese put four on one letter.
    categories = "".join(unicodedata.category(c) for c in text if c.isprintable())
    return bool(re.search("(M[ne]){6}|(M.){9}", categories))


def _is_no_character(character: str) -> bool:
    """Half of a surrogate pair, or a code point that Unicode has set aside for ever."""
    code = ord(character)
    return 0xD800 <= code <= 0xDFFF or 0xFDD0 <= code <= 0xFDEF or code & 0xFFFE == 0xFFFE


def _is_visible(character: str) -> bool:
    """One that is private, or newer than Python's tables, is taken on trust."""
    category = unicodedata.category(character)
    return (category[0] in "LNPS" or category in ("Cn", "Co")) and not _BLANKS.match(character)


def _composed(text: str) -> str:
    """Joins letters to their accents. Plain NFC would also swap some Han characters for others."""
    runs = groupby(text, partial(unicodedata.is_normalized, "NFC"))
    return "".join(
        unicodedata.normalize("NFC", "".join(run)) if safe else "".join(run) for safe, run in runs
    )


def _passes_for(name: str, latin_words: str, other_words: str) -> bool:
    plain = unicodedata.normalize("NFKD", _BLANKS.sub(" ", name))
    plain = "".join(c for c in plain if unicodedata.category(c)[0] not in "MC")
    # "LuckyBot" is two words, and "Abbott" is one.
    plain = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).casefold()
    if re.search(other_words, re.sub(r"[^\w🤖]|_", "", plain)):
        return True
    for spelling in (plain, plain.translate(_LOOKALIKES)):
        words = re.findall("[a-z]+", spelling)
        if any(re.fullmatch(f"(the)?({latin_words})", one) for one in [*words, "".join(words)]):
            return True
    return False


def unless_barred(name: str, barred_names: Collection[str]) -> str:
    if name.casefold() in map(str.casefold, barred_names):
        raise ValueError("the operator has barred that name")
    return name
