"""Tuning a classifier, as in Jiang and Li (2025)."""

from functools import cache

import numpy as np

from hedgerow import Array, Space
from hedgerow_problems.formula import Formula, inputs


@cache
def _split() -> list[Array]:
    """Training and test features, then their classes. As in the paper, all rows are standardised together."""
    from sklearn.datasets import load_breast_cancer
    from sklearn.model_selection import train_test_split
    from sklearn.preprocessing import scale

    features, classes = load_breast_cancer(return_X_y=True)
    return train_test_split(scale(features), classes, test_size=0.2, stratify=classes, random_state=1)


class SvmWdbc(Formula):
    """The five-fold error of an RBF support vector machine on the Wisconsin diagnostic breast cancer data.

    Its accuracy on the fifth that is held out is the extra metric `test_accuracy`. The optimum is unknown.
    """

    requires = ("sklearn.datasets", "sklearn.model_selection", "sklearn.svm")
    extra = "problems"

    def space(self) -> Space:
        return Space(variables=dict.fromkeys(["C", "gamma"], (2**-10, 2**10)), objectives={"error": "minimize"})

    def formula(self, x: Array) -> Array:
        from sklearn.model_selection import cross_val_score
        from sklearn.svm import SVC

        train, _, classes, _ = _split()
        return np.array([1 - cross_val_score(SVC(C=c, gamma=gamma), train, classes, cv=5).mean() for c, gamma in x])

    def measure(self, x: Array) -> tuple[Array, dict[str, Array]]:
        from sklearn.svm import SVC

        train, test, classes, truth = _split()
        accuracy = [SVC(C=c, gamma=gamma).fit(train, classes).score(test, truth) for c, gamma in inputs(self, x)]
        return self.evaluate(x), {"test_accuracy": np.array(accuracy)}
