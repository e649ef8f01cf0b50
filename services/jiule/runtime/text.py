"""Reads text as people really save it."""

import codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(start: bytes) -> str:
    """Tells UTF-8, UTF-16 and UTF-32 apart by a text's first four bytes."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # With no mark, the first character of JSON or YAML is ASCII, so UTF-16 shows as a zero byte.
    if len(start) >= 2 and start[:2].count(0) == 1:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def decode_text(data: bytes) -> str:
    """Raises ValueError with advice if the bytes are not Unicode."""
    try:
        return data.decode(encoding_of(data[:4]))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        guess = " (it looks like GBK)" if _is_gbk(data) else ""
        raise ValueError(f"line {line} is not UTF-8{guess}; save the file as UTF-8") from None


def _is_gbk(data: bytes) -> bool:
    try:
        data.decode("gb18030")
    except UnicodeDecodeError:
        return False
    return True
