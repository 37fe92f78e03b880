name: async
description: >
  Batches against a new point whenever one finishes, on a simulated clock. The workers, durations, design, budget and
  seeds follow De Ath et al. (UAI 2021). The choice of problems, those of several objectives, and the surrogate are ours.
problems:
  - branin
  - hartmann6
  - {use: ackley, n_variables: 5, label: ackley-5}
  - branin-currin
  - {use: dtlz2, n_variables: 6, n_objectives: 2, label: dtlz2}
  - vehicle-crash
strategies:
  - auto
  - {use: ignore-pending, strategy: auto, label: auto-ignoring}
  - qhax-ucb
  - {use: ignore-pending, strategy: qhax-ucb, label: qhax-ucb-ignoring}
  - ei
  - {use: ignore-pending, strategy: ei, label: ei-ignoring}
  - aegis
  - thompson
  - qpots
  - qlognehvi
  - random
baseline: auto
schedules: [batch, async]
batch_sizes: [4, 8, 16]
durations: half-normal
seeds: 51
initial: 2d
design: maximin-lhs
budget: 200
