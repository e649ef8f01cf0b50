"""The ways in which work can fail that someone can do something about."""


class SetupError(Exception):
    """The operator must fix something. The message is shown alone, with no traceback."""


class Unavailable(Exception):
    """A dependency is away or overloaded. The work may or may not have happened: repeat it."""


class Conflict(Exception):
    """A call contradicts what is stored. Repeating it will not help by itself."""


class Forbidden(Exception):
    """The caller may not do this."""


class NotFound(Exception):
    """The thing asked for does not exist."""
