"""Objects on their way to another process, with the plugin files that they need there."""

from typing import Generic, TypeVar

import cloudpickle

from hedgerow.plugins.sources import Snapshot, install

Content = TypeVar("Content")


class Parcel(Generic[Content]):
    def __init__(self, content: Content, sources: Snapshot) -> None:
        self.pickled, self.sources = cloudpickle.dumps(content), sources

    def open(self) -> Content:
        install(self.sources)
        return cloudpickle.loads(self.pickled)
