"""Reads the settings file, and says exactly what is wrong with it."""

import difflib
import re
import unicodedata
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from jiule.runtime.errors import SetupError
from jiule.runtime.settings.model import Section, Settings
from jiule.runtime.text import decode_text


def load_settings(path: Path | None) -> Settings:
    if path is None:
        return Settings()
    try:
        document = yaml.load(decode_text(path.read_bytes()), _UniqueKeyLoader)
        return Settings.model_validate({} if document is None else document)
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    except ValidationError as error:
        raise SetupError("\n".join(f"{path}: {_describe(e)}" for e in error.errors())) from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise SetupError(f"{path}: {line}{error.problem}{_lookalike_in(path)}") from None
    except (ValueError, yaml.YAMLError) as error:
        raise SetupError(f"{path}: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise SetupError(f"{path}: nested too deeply") from None


def _lookalike_in(path: Path) -> str:
    """Pasted text and Chinese keyboards bring characters that only look like YAML's own."""
    text = decode_text(path.read_bytes())
    if not (found := re.search("[\u00a0\u3000：，]", text)):
        return ""
    line = text.count("\n", 0, found.start()) + 1
    return f" (line {line} has a {unicodedata.name(found[0]).lower()})"


class _UniqueKeyLoader(yaml.SafeLoader):
    """YAML loaders let the last of two equal keys win in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"{key.value} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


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
