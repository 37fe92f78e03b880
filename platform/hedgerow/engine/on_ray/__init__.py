"""Everything that touches Ray."""

import os
from unittest import mock

READ_AT_IMPORT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # listen on loopback, and look up no outside route
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # never upload the current folder
}

with mock.patch.dict(os.environ, READ_AT_IMPORT):
    import ray  # noqa: F401
