description: Four problems with outcome constraints, from 70% of the box feasible down to 3%. Only feasible points score.
problems:
  - {use: constrained-branin-currin, noise: {of_range: 0.01}, label: constrained-branin-currin}
  - disc-brake
  - c2dtlz2
  - osy
strategies:
  - auto
  - qhax-ucb
  - qlognparego
  - nsga2
  - sobol
batch_sizes: [4]
seeds: 5
initial: 12
budget: 48
