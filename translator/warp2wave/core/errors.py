"""The one exception that reaches users."""


class UsageError(Exception):
    """The command cannot start: wrong arguments, settings or environment. The exit status is 2."""
