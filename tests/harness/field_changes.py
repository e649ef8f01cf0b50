"""Every way of changing or withholding one field of a message, found by walking its schema."""

import copy

from jiule.rules.cards import DECK

HOUR_MS = 3_600_000


def another(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        # Times are shown only to the second.
        return value + (HOUR_MS if value > 10**12 else 1)
    if isinstance(value, bytes):
        return bytes([value[0] ^ 1]) + value[1:] if value else b"x"
    if value in DECK:
        return DECK[DECK.index(value) - 1]
    return value[:-1] + "01"[value.endswith("0")]


def _other_values(field, value):
    if field.enum_type:
        numbers = [one.number for one in field.enum_type.values if one.number]
        return [next((n for n in numbers if n > value), numbers[0])]
    return [another(value)]


def changes_of(message):
    """Yields a field's path, how it is changed, and a function that does so to a like message.

    Fields that are not set are changed too, and of a list of messages the first and the last.
    """
    for field in message.DESCRIPTOR.fields:
        name, value = field.name, getattr(message, field.name)
        if field in dict(message.ListFields()):
            yield name, "withheld", lambda m, name=name: m.ClearField(name)
        if field.is_repeated:
            yield from _changes_of_list(field, value)
        elif not field.message_type:
            for other in _other_values(field, value):
                yield name, "changed", lambda m, name=name, other=other: setattr(m, name, other)
        elif message.HasField(name):
            for path, how, change in changes_of(value):

                def inside(m, name=name, change=change):
                    if m.HasField(name):
                        change(getattr(m, name))

                yield f"{name}.{path}", how, inside
        elif not (oneof := field.containing_oneof) or not message.WhichOneof(oneof.name):
            yield name, "made up", lambda m, name=name: getattr(m, name).SetInParent()


def _changes_of_list(field, items):
    def at(place, change):
        return lambda m: place < len(found := getattr(m, field.name)) and change(found, place)

    if not items:
        blank = (
            "x"
            if field.type == field.TYPE_STRING
            else b"x"
            if field.type == field.TYPE_BYTES
            else 1
        )
        add = (
            (lambda found: found.add()) if field.message_type else lambda found: found.append(blank)
        )
        yield field.name, "made up", lambda m: add(getattr(m, field.name))
        return
    yield field.name, "without its first", at(0, lambda found, n: found.pop(n))
    yield field.name, "with its first twice", at(0, lambda found, n: found.append(found[n]))
    for place in {0, len(items) - 1} if field.message_type else range(len(items)):
        if field.message_type:
            for path, how, change in changes_of(items[place]):
                inside = at(place, lambda found, n, change=change: change(found[n]))
                yield f"{field.name}.{path}", f"{how} in item {place}", inside
        else:
            for other in _other_values(field, items[place]):
                put = at(place, lambda found, n, other=other: found.__setitem__(n, other))
                yield field.name, f"changed in item {place}", put


def changed(message, change):
    change(result := copy.deepcopy(message))
    return result


def json_changes_of(value):
    """The same for JSON that has no schema. It yields each changed value itself."""
    if not isinstance(value, dict | list):
        yield "", "changed", {} if value is None else another(value)
        return
    for key in value if isinstance(value, dict) else range(len(value)):
        del (without := copy.copy(value))[key]
        yield str(key), "withheld", without
        for path, how, inner in json_changes_of(value[key]):
            (result := copy.copy(value))[key] = inner
            yield f"{key}.{path}".rstrip("."), how, result
