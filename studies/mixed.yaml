description: Two tables of measured reactions, with unordered choices, and two constrained designs with integers.
problems:
  - direct-arylation
  - {use: suzuki, budget: 32, label: suzuki}
  - {use: cre24, label: speed-reducer}
  - {use: cre25, label: gear-train}
strategies:
  - auto
  - qhax-ucb
  - qlognparego
  - nsga2
  - random
batch_sizes: [4]
seeds: 5
initial: 12
budget: 48
