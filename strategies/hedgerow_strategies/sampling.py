"""Baselines that ignore the observations."""

from hedgerow import Array, Context, Proposal, Strategy, numerics


class Random(Strategy):
    """Uniform random points."""

    def propose(self, context: Context) -> Array:
        return context.rng.random((context.q, context.n_variables))


class Sobol(Strategy):
    """One scrambled Sobol sequence, continued from round to round."""

    def propose(self, context: Context) -> Proposal:
        start = context.state or 0
        end = start + context.q
        return Proposal(numerics.sobol(end, context.n_variables, context.run_rng())[start:], state=end)
