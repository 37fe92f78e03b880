description: A first look, in about a minute. Three problems, two batch sizes and five seeds.
problems:
  - branin-currin
  - {use: dtlz2, n_variables: 5, n_objectives: 2, label: dtlz2}
  - vehicle-crash
strategies:
  - auto
  - qhax-ucb
  - {use: mo-hedge, members: [qhax-ucb, qhax-ei, random], label: mo-hedge}
  - mobo-osd
  - sobol
batch_sizes: [3, 6]
seeds: 5
initial: 12
budget: 42
noise: {of_range: 0.01}
