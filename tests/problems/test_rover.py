import numpy as np
import pytest

import hedgerow


def test_values_from_the_original_cost_field():
    """The costs are those of Wang et al.'s code, as bocode 1.0.1 ships it, along MORBO's spline."""
    x = [np.linspace(0, 0.05, 60), np.full(60, 0.05), 0.025 + 0.025 * np.sin(np.arange(60))]
    expected = [[-2.9773789027, 0.3], [-18.1029622341, 1.2], [-3.2531582981, 0.2515165174]]
    np.testing.assert_allclose(hedgerow.problem("rover").evaluate(x), expected, rtol=1e-9)


@pytest.mark.parametrize("n_steps", range(4))
def test_steps_of_no_length_are_skipped(n_steps):
    """Due east from the start, no obstacle lies within 0.15."""
    steps = np.zeros((30, 2))
    steps[: 2 * n_steps : 2, 0] = 0.05
    values = hedgerow.problem("rover").evaluate([steps.ravel()])
    np.testing.assert_allclose(values, [[5 - 0.05 * 0.05 * n_steps, 1.8 - 0.05 * n_steps]])
