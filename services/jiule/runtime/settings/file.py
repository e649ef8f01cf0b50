"""Reads the settings file, and says exactly what is wrong with it."""

import difflib
import json
import logging
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from jiule.rules.room import usable_chips
from jiule.runtime.errors import SetupError
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.section import Section
from jiule.runtime.settings.yaml_loader import PlainLoader

# `logging` reaches standard error even in a command that keeps no log.
_log = logging.getLogger("jiule")


def load_settings(path: Path | None) -> Settings:
    if path is None:
        return Settings()
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
        if (document := yaml.load(text, PlainLoader)) is None:
            _log.warning("%s is empty, so the defaults are in use", path)
            return Settings()
        if isinstance(document, str):
            advice = "it should be a mapping, with a colon and a space after each key"
            raise ValueError(advice + _lookalike_in(text))
        settings = Settings.model_validate(document)
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise SetupError(f"{path}: it is not UTF-8 or UTF-16 text; save it as UTF-8") from None
    except ValidationError as error:
        raise SetupError("\n".join(f"{path}: {_describe(e)}" for e in error.errors())) from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = ", ".join(filter(None, (error.context, error.problem)))
        raise SetupError(f"{path}: {line}{problem}{_lookalike_in(text)}") from None
    except (ValueError, yaml.YAMLError) as error:
        raise SetupError(f"{path}: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise SetupError(f"{path}: nested too deeply") from None
    for room in (section.to_room() for section in settings.rooms):
        if hidden := sorted(set(room.chips) - set(usable_chips(room))):
            _log.warning(f"{path}: the chips {hidden} are outside the limits of the room {room.id}")
    return settings


def _lookalike_in(text: str) -> str:
    """Pasted text and Chinese keyboards bring characters that only look like YAML's own."""
    if not (found := re.search("[\u00a0\u3000：，]", text)):
        return ""
    line = text.count("\n", 0, found.start()) + 1
    return f" (line {line} has a {unicodedata.name(found[0]).lower()})"


def _describe(error: ErrorDetails) -> str:
    place = error["loc"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
    reason = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if error["type"] == "extra_forbidden":
        similar = difflib.get_close_matches(str(place[-1]), _keys_under(place[:-1]), n=1)
        reason = "unknown key" + (f"; did you mean {similar[0]}?" if similar else "")
    elif error["type"] == "model_type":
        reason = "should be a mapping of keys to values"
    elif error["input"] is None:
        reason = f"is empty, and {reason}"
    elif error["type"] == "string_type" and isinstance(error["input"], int | float):
        read_as = "true or false" if isinstance(error["input"], bool) else "a number"
        reason = f"should be text, but YAML reads it as {read_as}; put it in quotes"
    elif not isinstance(error["input"], dict | list):
        reason += f" (got {error['input']!r:.60})"
    return f"{key.lstrip('.')}: {reason}" if key else reason


def _keys_under(place: Sequence[int | str]) -> list[str]:
    section: type[Section] = Settings
    for part in place:
        if isinstance(part, str) and part in section.model_fields:
            annotation = section.model_fields[part].annotation
            for inner in (annotation, *get_args(annotation)):
                if isinstance(inner, type) and issubclass(inner, Section):
                    section = inner
    return list(section.model_fields)
