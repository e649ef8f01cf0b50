"""The ways in which work can fail that someone can do something about."""


class SetupError(Exception):
    """The operator must fix something. The message is shown alone, with no traceback."""


class Unavailable(Exception):
    """A dependency is away or overloaded. The work may or may not have happened: repeat it."""


class Explained(Exception):
    """Its details are for programs. They cross gRPC, and become members of an HTTP problem.

    One that an operator can meet has a `code`, which docs/problems.md lists and the console words.
    """

    def __init__(self, message: str, /, **details: str) -> None:
        super().__init__(message)
        self.details = details


class Conflict(Explained):
    """A call contradicts what is stored. Repeating it will not help by itself."""


class Unauthenticated(Explained):
    """The caller has not shown who they are."""


class Forbidden(Explained):
    """The caller may not do this."""


class NotFound(Explained):
    """The thing asked for does not exist."""


class Stale(Conflict):
    """An action said what state it expected, and somebody has changed that since."""

    def __init__(self, how_it_is: str) -> None:
        super().__init__(f"nothing was done, because {how_it_is}", reason="stale")


class Archived(NotFound):
    def __init__(self, what: str = "that round") -> None:
        super().__init__(f"{what} was archived, and is in the operator's files", reason="archived")
