"""The error that users are meant to read."""


class InputError(Exception):
    """Something that the user supplied is wrong: exit status 2 on the command line, 400 over HTTP.

    The message names the cause. It never quotes a key or a peer's own point.
    """
