"""For methods that do not model the points in flight."""

from dataclasses import replace

from hedgerow import Context


def without_pending(context: Context) -> Context:
    """A context whose models believe no pending point. Its `rng` starts again, so draw from only one of the two."""
    return replace(context, pending=context.pending[:0])
