"""`python -m hedgerow`."""

import sys

from hedgerow.cli.main import main

sys.exit(main())
