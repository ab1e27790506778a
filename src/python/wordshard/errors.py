"""The exceptions that carry the program's messages."""


class Error(RuntimeError):
    """A bad file, option or query. The message gives the cause and, if there is one, the remedy."""


class NoVectorError(Error, KeyError):
    """A word has no vector, or only one of zeros."""

    __str__ = Error.__str__  # KeyError's would put the message in quotes.
