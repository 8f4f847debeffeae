"""A record keeps one device's results, as a zip file with a member for each probe."""

import zipfile


class Record(zipfile.ZipFile):
    def __init__(self, path, mode="r"):
        super().__init__(path, mode, zipfile.ZIP_DEFLATED, compresslevel=1)

    @property
    def device(self):
        return self.comment.decode()

    @device.setter
    def device(self, name):
        self.comment = name.encode()

    def add(self, probe, outcome, data):
        """The outcome is `results`, or `failed` or `skipped` with the reason as its data."""
        self.writestr(f"{probe.name}/{outcome}", data)

    def find(self, probe):
        for outcome in ("results", "failed", "skipped"):
            try:
                return outcome, self.read(f"{probe.name}/{outcome}")
            except KeyError:
                continue
        return "absent", b"not in the record"
