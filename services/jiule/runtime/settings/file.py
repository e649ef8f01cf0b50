"""Reads the settings file, and says exactly what is wrong with it."""

import json
import logging
import re
import unicodedata
from pathlib import Path

import yaml
from pydantic import ValidationError

from jiule.rules.room import usable_chips
from jiule.runtime.errors import SetupError
from jiule.runtime.settings.mistakes import describe
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.yaml_loader import PlainLoader

# `logging` reaches standard error even in a command that keeps no log.
_log = logging.getLogger("jiule")


def load_settings(path: Path | None, *, may_be_empty: bool = True) -> Settings:
    if path is None:
        return Settings()
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
        if (document := yaml.load(text, PlainLoader)) is None:
            if not may_be_empty:
                raise ValueError("it is empty. For the defaults, give /dev/null")
            _log.warning("%s is empty, so the defaults are in use", path)
            return Settings()
        if isinstance(document, str):
            advice = "it should be a mapping, with a colon and a space after each key"
            raise ValueError(advice + _likely_cause_in(text))
        if isinstance(document, dict) and "config" in document:
            raise ValueError(
                "these look like the chart's values. The settings are what is under `config`"
            )
        settings = Settings.model_validate(document)
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise SetupError(f"{path}: it is not UTF-8 or UTF-16 text; save it as UTF-8") from None
    except ValidationError as error:
        # A default that depends on a wrong key is no mistake of its own.
        found = (one for one in error.errors() if one["type"] != "default_factory_not_called")
        mistakes = (f"{path}: {describe(one, Settings)}" for one in found)
        raise SetupError("\n".join(mistakes)) from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = ", ".join(filter(None, (error.context, error.problem)))
        raise SetupError(f"{path}: {line}{problem}{_likely_cause_in(text)}") from None
    except (ValueError, yaml.YAMLError) as error:
        raise SetupError(f"{path}: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise SetupError(f"{path}: nested too deeply") from None
    for room in (section.to_room() for section in settings.rooms):
        if hidden := sorted(set(room.chips) - set(usable_chips(room))):
            _log.warning(f"{path}: the chips {hidden} are outside the limits of the room {room.id}")
    return settings


def _likely_cause_in(text: str) -> str:
    if found := re.search(r": +(#[0-9a-fA-F]{3,8}) *[,}]", text):
        return f" (put {found[1]} in quotes, since # starts a comment)"
    # Pasted text and Chinese keyboards bring characters that only look like YAML's own.
    if not (found := re.search("[\u00a0\u3000：，]", text)):
        return ""
    line = text.count("\n", 0, found.start()) + 1
    return f" (line {line} has a {unicodedata.name(found[0]).lower()})"
