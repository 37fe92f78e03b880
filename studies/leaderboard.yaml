name: leaderboard
description: >-
  auto against the published methods and Optuna's GPSampler, on eight problems that were named before it was tuned
  and played no part in that.
problems:
  - {use: zdt1, noise: {of_range: 0.01}, label: zdt1}
  - dtlz7
  - {use: car-side, noise: {of_range: 0.01}, label: car-side}
  - water-planning
  - {use: pymoo, name: wfg4, n_variables: 6, n_objectives: 2, label: wfg4}
  - {use: pymoo, name: wfg6, n_variables: 6, n_objectives: 3, noise: {of_range: 0.01}, label: wfg6}
  - {use: moved, problem: zdt1, label: zdt1-shifted}
  - {use: moved, problem: dtlz5, angle: 45, noise: {of_range: 0.01}, label: dtlz5-rotated}
strategies:
  - auto
  - qlognehvi
  - qhax-ucb
  - mobo-osd
  - mo-hedge-1
  - {use: optuna, sampler: gp, label: optuna-gp}
baseline: qlognehvi
batch_sizes: [1, 4, 10]
seeds: 5
initial: 20
budget: 60
