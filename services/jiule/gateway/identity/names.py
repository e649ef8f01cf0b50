"""What a player may be called."""

import re
import unicodedata
from typing import Final

from jiule.rules.players import PlayerKind, kind_of

MAX_NAME: Final = 24

_JOINER: Final = "\u200d"
# Letters and symbols that draw nothing.
_BLANKS: Final = frozenset("\u115f\u1160\u3164\uffa0\u2800")
_LOOKALIKES: Final = str.maketrans("0оοσ1ιіеε3ѕ5$вьβтτһнηυаαмуԁ", "ooooiiieeesssbbbtthhhuaamyd")
_STAFF: Final = "house|system|admin|dealer|official", "系[统統]|官方|客服|管理[员員]|荷官"
_BOTS: Final = "bot|robot", "[机機]器人|🤖"


def clean_name(text: str, player_id: str) -> str:
    """Raises ValueError with the reason."""
    if len(text) > 20 * MAX_NAME:
        raise ValueError(f"a name is {MAX_NAME} characters at most")
    kept = "".join(" " if c.isspace() else c for c in text if c.isspace() or _draws(c))
    name = " ".join(unicodedata.normalize("NFC", kept).split()).strip(_JOINER)
    if not any(unicodedata.category(c)[0] in "LNPS" or _is_new_emoji(c) for c in name):
        raise ValueError("a name needs a visible character")
    if len(name) > MAX_NAME:
        raise ValueError(f"a name is {MAX_NAME} characters at most")
    if "MMMM" in "".join(unicodedata.category(c)[0] for c in name):
        raise ValueError("a name cannot pile marks on one character")
    is_bot = kind_of(player_id) is PlayerKind.BOT
    if _passes_for(name, *_STAFF) or (not is_bot and _passes_for(name, *_BOTS)):
        raise ValueError("that name could be taken for the house or a bot")
    return name


def default_name(player_id: str) -> str:
    return f"玩家{int(player_id[-5:], 16) % 100_000:05}"


def clean_username(text: str) -> str:
    """Raises ValueError with the reason."""
    username = unicodedata.normalize("NFKC", text[:200]).strip().casefold()
    if not re.fullmatch(r"[\w.@-]{2,40}", username):
        raise ValueError("a username is 2 to 40 letters, digits or . @ _ -")
    return username


def _is_new_emoji(character: str) -> bool:
    return "\U0001f000" <= character <= "\U0001faff"


def _draws(character: str) -> bool:
    if character == _JOINER or _is_new_emoji(character):
        return True
    return unicodedata.category(character)[0] != "C" and character not in _BLANKS


def _passes_for(name: str, latin_words: str, other_words: str) -> bool:
    plain = unicodedata.normalize("NFKD", name)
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
