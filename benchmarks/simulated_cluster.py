"""How many cores one coordinator keeps busy: the real coordinator and store, driven by a simulated cluster.

    python benchmarks/simulated_cluster.py --cores 4000

Runs take 2.5 to 7.5 simulated seconds, and return the rows of real runs of 25 rounds of four points. The clock advances
by all CPU time that the coordinator and the store spend, by a wait for each file written or deleted, and by what Ray
costs the coordinator for each task, update and poll. That cost is first measured on a real instance.
"""

import argparse
import heapq
import itertools
import math
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import hedgerow
from hedgerow.engine import coordinator
from hedgerow.engine.executor import Executor
from hedgerow.engine.on_ray.executor import on_ray
from hedgerow.engine.progress import Progress
from hedgerow.engine.resources import ONE_CORE, Bundle
from hedgerow.engine.scope import Scope
from hedgerow.engine.task import Task, Update, pack, perform, unpack
from hedgerow.loop.workers import Workers
from hedgerow.plugins.parcel import Parcel
from hedgerow.store.files import Files
from hedgerow.store.store import Store
from hedgerow.study.study import Study

RUN_SECONDS = 5.0
FILE_SECONDS = 0.05  # our guess at an object store's latency
NODE = Bundle(cpus=50)
GROUPS = 100  # strategies, each with its share of the runs
BUDGET = 110


class Uniform(hedgerow.Strategy):
    """Its state is as large as a Gaussian process's hyperparameters."""

    def propose(self, context):
        points = context.rng.random((context.q, context.n_variables))
        return hedgerow.Proposal(points, state=context.rng.random(22).tolist())


def planned(strategies, seeds):
    keys = {"problems": "zdt2", "batch_sizes": 4, "initial": 10, "budget": BUDGET}
    study = Study(keys | {"strategies": strategies, "seeds": seeds})
    return study, Scope().apply(study, None)[1]


def lone_tasks(count, strategy="random"):
    study, cells = planned([strategy], count)
    return [Task([study.job(cell)], {}, ONE_CORE, math.inf) for cell in cells]


def real_runs(count):
    """The rows of each."""
    tasks = lone_tasks(count, Uniform)
    return [pa.concat_tables(unpack(each.rows) for each in perform(task, Workers())) for task in tasks]


@dataclass
class RayCosts:
    """CPU seconds in the coordinator's process, Ray's own threads included."""

    task: float = 0.0
    update: float = 0.0
    polled_task: float = 0.0  # each poll looks at every submitted task

    @classmethod
    def measure(cls):
        def cost(tasks):
            """Seconds and updates, each per task. Like the coordinator, it submits one whenever one has ended."""
            start, updates, waiting, running = time.process_time(), 0, list(tasks), 0
            while waiting or running:
                while waiting and running < 2:
                    executor.submit(waiting.pop())
                    running += 1
                news = executor.poll()
                updates, running = updates + len(news), running - sum(update.last for _, update in news)
            return (time.process_time() - start) / len(tasks), updates / len(tasks)

        with on_ray(2, None, "runs", {}, None) as executor:
            cost(lone_tasks(4))  # imports
            quiet, few = cost(lone_tasks(200))
            talkative, many = cost([replace(task, update_seconds=0) for task in lone_tasks(20)])
            for task in lone_tasks(4000):
                executor.submit(replace(task, bundle=Bundle(cpus=3)))  # none can start
            start = time.process_time()
            for _ in range(10):
                executor.poll()
            polled = 2 * (time.process_time() - start) / 10 / 4000  # a poll that finds news looks twice
        update = (talkative - quiet) / (many - few)
        return cls(max(quiet - few * update, 0), update, polled)


class Clock:
    """Stands in for the module `time` in the coordinator."""

    def __init__(self):
        self.offset = -time.process_time()

    def monotonic(self):
        return time.process_time() + self.offset

    def spend(self, seconds):
        self.offset += seconds

    def wait_until(self, moment):
        self.spend(max(moment - self.monotonic(), 0))

    @contextmanager
    def stopped(self):
        """For the simulation's own work."""
        now = self.monotonic()
        yield now
        self.offset = now - time.process_time()


class SimulatedCluster(Executor):
    def __init__(self, cores, runs, costs):
        self.cores, self.runs, self.costs = cores, itertools.cycle(runs), costs
        self.clock, self.rng = Clock(), np.random.default_rng(0)
        self.due = []  # a heap of the updates to come: their time, a number that breaks ties, their task, themselves
        self.spans = []  # each task's start and end
        self.seconds = math.nan  # of the whole study
        self.numbers, self.running, self.updates = itertools.count(), 0, 0

    def nodes(self):
        return [NODE] * int(self.cores / NODE.cpus)

    def submit(self, task):
        Parcel(task, {})
        self.clock.spend(self.costs.task)
        self.running += 1
        assert self.running <= self.cores
        with self.clock.stopped() as now:
            for seconds, update in self._updates(task):
                heapq.heappush(self.due, (now + seconds, next(self.numbers), task, update))
            self.spans.append((now, now + seconds))

    def _updates(self, task):
        """Paced as `perform` paces them, each with the seconds since the task's start."""
        runs = [next(self.runs) for _ in task.jobs]
        rows = pa.concat_tables(
            run.set_column(0, "run_id", pa.repeat(job.run_id, len(run))) for run, job in zip(runs, task.jobs)
        )
        ends = np.cumsum(RUN_SECONDS * self.rng.uniform(0.5, 1.5, len(runs)))
        times = [*np.arange(0 if len(runs) == 1 else task.update_seconds, ends[-1], task.update_seconds), ends[-1]]
        counts = np.interp([0, *times], [0, *ends], np.cumsum([0, *map(len, runs)])).astype(int).tolist()
        for before, seconds, first, stop in zip([0, *times], times, counts, counts[1:]):
            ended = {job.run_id: False for job, end in zip(task.jobs, ends) if before < end <= seconds}
            update = Update(pack(rows[first:stop]), last=seconds == ends[-1], seconds=seconds - before, ended=ended)
            yield seconds, update

    def poll(self):
        self.clock.wait_until(min(self.due[0][0], self.clock.monotonic() + 0.2))
        self.clock.spend(self.costs.polled_task * self.running)
        news = []
        with self.clock.stopped() as now:
            while self.due and self.due[0][0] <= now:
                news.append(heapq.heappop(self.due)[2:])
        self.clock.spend(self.costs.update * len(news))
        self.running -= sum(update.last for _, update in news)
        self.updates += len(news)
        return news

    def busy_share(self, first, last):
        """Of all cores, between these shares of the study's length."""
        starts, ends = np.clip(np.array(self.spans) / self.seconds, first, last).T
        return (ends - starts).sum() / (last - first) / self.cores


def simulate(cores, runs_per_core, runs, costs, folder):
    """The cluster after a whole study, every row of which is in the store."""
    strategies = [{"use": "qhax-ucb", "beta": beta} for beta in range(1, GROUPS + 1)]
    study, cells = planned(strategies, cores * runs_per_core // GROUPS)
    store, cluster = Store(folder), SimulatedCluster(cores, runs, costs)

    def slowed(change):
        return lambda *given: (cluster.clock.spend(FILE_SECONDS), change(*given))

    with (
        mock.patch.object(coordinator, "time", cluster.clock),
        mock.patch.multiple(Files, write=slowed(Files.write), delete=slowed(Files.delete)),
    ):
        stored = dict.fromkeys((cell.run_id for cell in cells), 0)
        coordinator.Coordinator(study, store, cluster, Progress(len(cells), shown=False)).complete(cells, stored)
    cluster.seconds = cluster.clock.monotonic()
    assert sum(pq.read_metadata(path).num_rows for path in folder.glob("log/*")) == len(cells) * len(runs[0])
    return cluster


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cores", nargs="+", type=int, default=[4000], help="multiples of 50")
    parser.add_argument("--runs-per-core", type=int, default=60)
    args = parser.parse_args()
    costs, runs = RayCosts.measure(), real_runs(1000)  # so many that one file holds no run twice
    print(f"Ray costs {1e3 * costs.task:.2f} ms a task, {1e3 * costs.update:.2f} ms an update,", end=" ")
    print(f"and {1e6 * costs.polled_task:.1f} µs a poll for each running task.")
    print("  cores     runs  seconds  updates/s  busy in the middle half  busy in all")
    for cores in args.cores:
        with tempfile.TemporaryDirectory() as name:
            cluster = simulate(cores, args.runs_per_core, runs, costs, Path(name))
        seconds = cluster.seconds
        print(
            f"{cores:7,} {cores * args.runs_per_core:8,} {seconds:8.1f} {cluster.updates / seconds:10.0f}"
            f" {cluster.busy_share(0.25, 0.75):24.1%} {cluster.busy_share(0, 1):12.1%}",
            flush=True,
        )
