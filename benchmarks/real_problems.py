"""`auto` beside Ax and Optuna's GPSampler, on a constrained problem and on a table: 12 + 36 points in fours.

    python benchmarks/real_problems.py --cache rivals.json            # about 20 CPU minutes the first time
    python benchmarks/real_problems.py --cache rivals.json --rivals   # ours alone

Ours is one call of `hedgerow.run`: reading the study, the run, the store and the scoring. Each rival runs on its own,
outside our adapters, with its defaults, the problem's own variables and units, and our initial design; its time is its
loop alone. Ax is also given the reference point, which GPSampler cannot take. Seconds are CPU seconds on one thread,
without imports or compilation. "Left" is the share of the best hypervolume that a run's feasible points miss.
On a rival's line, the ratios of its seconds to ours and our median share are over that rival's seeds.
"""

import argparse
import json
import logging
import tempfile
import time
import warnings
from itertools import chain
from pathlib import Path

import moocore
import numpy as np

import hedgerow
from hedgerow.loop.isolation import one_thread

INITIAL, BUDGET, Q = 12, 48, 4


class Objective:
    """A problem as the rivals see it: settings by name in, minimised values and violations out."""

    def __init__(self, name, seed):
        self.problem = hedgerow.problem(name).for_seed(seed)
        self.space, self.feasible = self.problem.space(), []

    def __call__(self, setting):
        x = np.array([[variable.number(setting[name]) for name, variable in self.space.variables.items()]])
        values, extras = self.problem.measure(x)
        violations = self.space.violations(values, np.transpose([extras[name] for name in self.space.outcomes]))[0]
        if (violations <= 0).all():
            self.feasible.append(values[0] * self.space.signs)
        return (values[0] * self.space.signs).tolist(), violations.tolist()

    def levels(self, name):
        """The choices or numbers of a discrete variable, or None."""
        variable = self.space.variables[name]
        return getattr(variable, "choices", None) or getattr(variable, "values", None)

    def hypervolume(self):
        return moocore.hypervolume(self.feasible, ref=self.space.minimized_reference) if self.feasible else 0.0


def ours(problem, seed, budget=BUDGET):
    study = {"problems": problem, "strategies": "auto", "batch_sizes": Q, "seeds": [seed]}
    with tempfile.TemporaryDirectory() as store:
        start = time.process_time()
        results = hedgerow.run(study | {"initial": INITIAL, "budget": budget}, store, workers=0, progress=False)
        seconds = time.process_time() - start
    assert results.runs.status[0] == "done", results.runs.error[0]
    return seconds, results


def ax(objective, design, seed):
    from ax.api.client import Client
    from ax.api.configs import ChoiceParameterConfig, RangeParameterConfig
    from botorch.acquisition.multi_objective import logei

    logei._try_load_fused_kernel()  # Ax keeps BoTorch's C++ kernel

    def parameter(name, variable):
        if (levels := objective.levels(name)) is None:
            return RangeParameterConfig(name, tuple(variable), "float")
        ordered = not isinstance(levels[0], str)
        return ChoiceParameterConfig(name, list(levels), "float" if ordered else "str", ordered)

    space, start = objective.space, time.process_time()
    objectives, violations = (
        [f"f{m}" for m in range(len(space.objectives))],
        [f"g{k}" for k in range(space.n_constraints)],
    )
    limits = dict(zip(objectives, space.minimized_reference.tolist())) | dict.fromkeys(violations, 0)
    client = Client(random_seed=seed)
    client.configure_experiment([parameter(*each) for each in space.variables.items()])
    client.configure_optimization(
        ", ".join(f"-{name}" for name in objectives), [f"{a} <= {b}" for a, b in limits.items()]
    )
    client.configure_generation_strategy(initialization_budget=0)  # the design is given
    typed = [{name: value if isinstance(value, str) else float(value) for name, value in row.items()} for row in design]
    trials, done = {client.attach_trial(setting): setting for setting in typed}, 0
    while trials:
        for index, setting in trials.items():
            client.complete_trial(index, dict(zip(objectives + violations, chain(*objective(setting)))))
        done += len(trials)
        trials = client.get_next_trials(min(Q, BUDGET - done)) if done < BUDGET else {}
    return time.process_time() - start, done


def gp_sampler(objective, design, seed):
    import optuna
    from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

    hedgerow.Strategy.built({"use": "optuna", "sampler": "gp"}).prepare()  # its imports
    distributions, ordered = {}, {}  # Optuna has no type for uneven numbers, so it gets their positions
    for name, variable in objective.space.variables.items():
        if (levels := objective.levels(name)) is None:
            distributions[name] = FloatDistribution(*variable)
        elif isinstance(levels[0], str):
            distributions[name] = CategoricalDistribution(levels)
        else:
            distributions[name], ordered[name] = IntDistribution(0, len(levels) - 1), levels

    start, directions = time.process_time(), ["minimize"] * len(objective.space.objectives)
    study = optuna.create_study(directions=directions, sampler=optuna.samplers.GPSampler(seed=seed))
    for setting in design:
        study.enqueue_trial(setting | {name: levels.index(setting[name]) for name, levels in ordered.items()})
    for _ in range(BUDGET // Q):
        for trial in [study.ask(distributions) for _ in range(Q)]:
            setting = trial.params | {name: levels[trial.params[name]] for name, levels in ordered.items()}
            values, violations = objective(setting)
            for k, violation in enumerate(violations):
                trial.set_constraint(f"g{k}", violation)
            study.tell(trial, values)
    return time.process_time() - start, len(study.trials)


RIVALS = {"gp-sampler": (gp_sampler, 3), "ax": (ax, 2)}  # each with its number of seeds


def rival_run(rival, problem, seed, results, file):
    """From the cache, or else made and added to it."""
    cache, key = json.loads(file.read_text()) if file and file.exists() else {}, f"{rival} {problem} {seed}"
    objective = Objective(problem, seed)
    design = [objective.space.named(row) for row in results.evaluations.x[:INITIAL]]
    if key not in cache:
        seconds, points = RIVALS[rival][0](objective, design, seed)
        cache[key] = {"seconds": seconds, "points": points, "hypervolume": objective.hypervolume(), "design": design}
        if file:
            file.write_text(json.dumps(cache))
    if cache[key]["design"] != design:
        print(f"The cached run of {key} had another initial design.")
    return cache[key]


def line(problem, name, seconds, left, ratio=""):
    figures = f"{np.median(seconds):9.2f} {np.median(left):12.4f} {np.max(left):11.4f}"
    print(f"{problem:17} {name:11} {len(left):5} {figures} {ratio}", flush=True)


def compare(problem, rivals, seeds, file):
    ours(problem, 0, budget=INITIAL + Q)  # imports
    seconds, results = zip(*[ours(problem, seed) for seed in range(seeds)])
    best = results[0].study.problems[0].best_hypervolume
    left = [1 - each.runs.hypervolume[0] / best for each in results]
    line(problem, "auto", seconds, left)
    for rival in rivals:
        count = min(RIVALS[rival][1], seeds)
        runs = [rival_run(rival, problem, seed, results[seed], file) for seed in range(count)]
        theirs, ratios = [run["seconds"] for run in runs], [run["seconds"] / own for run, own in zip(runs, seconds)]
        same_seeds = f"{np.median(ratios):13.0f} {min(ratios):12.0f} {np.median(left[:count]):10.4f}"
        line(problem, rival, theirs, [1 - run["hypervolume"] / best for run in runs], same_seeds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--problems", nargs="+", default=["osy", "direct-arylation"])
    parser.add_argument("--rivals", nargs="*", choices=RIVALS, default=list(RIVALS))
    parser.add_argument("--seeds", type=int, default=3, help="of ours; GPSampler runs the first three and Ax two")
    parser.add_argument("--cache", type=Path, help="keep the rivals' slow runs in this file, and reuse them")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    if args.rivals:
        import torch  # noqa: F401 (so that its threads are limited too)
    print(
        "problem           method      seeds     CPU s  median left  worst left  median ratio  worst ratio  ours left"
    )
    with one_thread():
        for problem in args.problems:
            compare(problem, args.rivals, args.seeds, args.cache)
