import re
import socket
import time
import uuid
from contextlib import suppress
from pathlib import Path

import hedgerow


class Gated(hedgerow.Strategy):
    """Says where it runs, and waits while the file `hold` names it. Each batch depends on all before it."""

    folder: str

    def propose(self, context):
        name = f"{socket.gethostname()}-{context.seed}-{context.round}"
        Path(self.folder, f"{name}-{uuid.uuid4().hex}.trace").touch()
        with suppress(FileNotFoundError):
            while re.fullmatch(Path(self.folder, "hold").read_text(), name):
                time.sleep(0.2)
        time.sleep(1.5 * (context.round == 1 and not name.startswith("laptop")))  # so that this round is sent at once
        points = (context.rng.random((context.q, context.n_variables)) + (context.state or 0)) % 1
        return hedgerow.Proposal(points, state=points.sum())
