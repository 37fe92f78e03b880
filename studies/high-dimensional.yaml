name: high-dimensional
description: >
  MORBO's protocol (Daulton et al., UAI 2022) on the rover and on DTLZ problems of 100 variables. The rotated problem,
  in which no variable acts alone, is ours.
problems:
  - rover
  - {use: dtlz2, n_variables: 100, n_objectives: 2, reference: 6, label: dtlz2}
  - {use: rotated-dtlz, label: dtlz2-rotated}
strategies: [morbo, auto, nsga2, sobol]
baseline: morbo
batch_sizes: [50]
seeds: 20
initial: 200
budget: 2000
