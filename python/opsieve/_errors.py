class Error(Exception):
    """opsieve could not do as asked: a keyword or a file is bad, or the target is missing."""


class Unsupported(Exception):
    """A function under test raises this for inputs that it does not take."""


class Unsafe(Exception):
    """A GPU kernel has a race, a bad access or an illegal launch."""

    def __init__(self, message: str, site: str = "") -> None:
        super().__init__(message)
        self.site = site
