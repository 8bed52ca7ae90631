"""Why a text gives no value."""


class Unreadable(ValueError):
    """The text does not say one thing of the type asked. The message completes "It is …"."""


class Ambiguous(Unreadable):
    """The text is of the type asked, but could be two different values."""


class Range(Ambiguous):
    """The text gives two ends, and no other place on the page can make them one value."""
