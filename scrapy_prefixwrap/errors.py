"""The exceptions that the package raises. Each message is one line, fit to show to a user."""


class PrefixwrapError(Exception):
    """The base of every error that this package raises on purpose."""


class PageError(PrefixwrapError):
    """A page cannot be read whole, or is past a stated limit."""


class LearningError(PrefixwrapError):
    """No wrapper can be learned from these pages."""


class ExampleError(LearningError):
    """An example is malformed, is not on its page, or conflicts with another."""


class WrapperError(PrefixwrapError):
    """A stored wrapper is damaged or comes from a newer version."""


class StoreError(PrefixwrapError):
    """The store cannot be opened, read or written."""


class SettingError(PrefixwrapError):
    """A setting has a value that cannot be used."""


class EditError(PrefixwrapError):
    """A field cannot be renamed, dropped or kept as asked."""
