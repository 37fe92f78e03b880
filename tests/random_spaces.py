"""Random mixed, constrained spaces, and a check of legality that does not use the domain."""

import numpy as np

from hedgerow import Space

KINDS = [
    [-1, 2],
    [0, 1],
    {"low": 1e-4, "high": 1, "log": True},
    {"low": 0, "high": 1, "step": 0.1},
    {"low": 1, "high": 40, "step": 1},
    {"low": 1, "high": 64, "step": 1, "log": True},
    {"values": [0.5, 0.8, 1.2]},
    {"values": [0.25]},
    {"choices": ["steel", "None", 3]},
    {"choices": [True, False]},
]


def random_space(seed, outcomes=()):
    """A space, and its known constraints as (coefficients by name, sign, bound). They hold at some random point."""
    rng = np.random.default_rng(seed)
    variables = {f"v {j} (mm)": KINDS[k] for j, k in enumerate(rng.integers(len(KINDS), size=rng.integers(2, 7)))}
    objectives = {"f": "minimize", "g": "maximize"}
    free = Space(variables=variables, objectives=objectives)
    witness = free.named(free.to_native(free.domain.sample(1, rng))[0])
    numeric = [name for name, kind in variables.items() if "choices" not in kind]
    known = []
    for _ in range(rng.integers(3) if numeric else 0):
        names = rng.permutation(numeric)[: rng.integers(2, 5)].tolist()
        terms = {name: float(rng.choice([1, 1, -1, 0.1, 2])) for name in names}
        sign = str(rng.choice(["<=", ">=", "=="]))
        room = {"<=": 0.1, ">=": -0.1, "==": 0}[sign]
        known.append((terms, sign, sum(factor * witness[name] for name, factor in terms.items()) + room))
    texts = [f"{' + '.join(f'{c} * {name}' for name, c in terms.items())} {sign} {b!r}" for terms, sign, b in known]
    return Space(variables=variables, objectives=objectives, constraints=[*texts, *outcomes]), known


def assert_legal(space, known, native_rows):
    written = space.model_dump()["variables"]
    for row in native_rows:
        point = space.named(row)
        for name, kind in written.items():
            value = point[name]
            if isinstance(kind, tuple):
                assert kind[0] <= value <= kind[1]
            elif "low" in kind:
                assert kind["low"] <= value <= kind["high"]
                assert "step" not in kind or value == round(value, 1 if kind["step"] < 1 else 0)
            else:
                assert value in kind.get("values", kind.get("choices"))
        for terms, sign, bound in known:
            excess = sum(factor * point[name] for name, factor in terms.items()) - bound
            assert {"<=": excess, ">=": -excess, "==": abs(excess)}[sign] <= 1e-10
