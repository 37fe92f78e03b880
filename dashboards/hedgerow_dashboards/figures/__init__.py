"""Plotly figures of a study's results, as the report and the dashboard draw them.

Each takes `Results` or an `analysis.select` of them. Figures of one problem at one batch size need a selection that
leaves only one: `figures.convergence(analysis.select(results, problem="zdt2", batch_size=3))`.
"""

from hedgerow_dashboards.figures.base import Figure
from hedgerow_dashboards.figures.cost import quality_against_cost, runtime, runtime_split
from hedgerow_dashboards.figures.curves import convergence, log_loss, run_history
from hedgerow_dashboards.figures.panels import panels
from hedgerow_dashboards.figures.pareto import attainment, designs, front
from hedgerow_dashboards.figures.portfolios import front_shares, member_probabilities
from hedgerow_dashboards.figures.scores import critical_difference, final_scores, rank_map, significance_map
from hedgerow_dashboards.figures.targets import target_ecdf
from hedgerow_dashboards.figures.underway import best_so_far

__all__ = [
    "Figure",
    "attainment",
    "best_so_far",
    "convergence",
    "critical_difference",
    "designs",
    "final_scores",
    "front",
    "front_shares",
    "log_loss",
    "member_probabilities",
    "panels",
    "quality_against_cost",
    "rank_map",
    "run_history",
    "runtime",
    "runtime_split",
    "significance_map",
    "target_ecdf",
]
