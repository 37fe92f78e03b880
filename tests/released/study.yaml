problems:
  - use: function
    label: beam
    call: released_beam:simulate
    variables: {width: [0.1, 2], height: [1, 5]}
    objectives: {mass: minimize, stiffness: maximize}
  - {use: branin-currin, noise: 0.01, reference: [400, 20]}
strategies:
  - auto
  - sobol
  - {use: mo-hedge, members: [qhax-ucb, random], label: hedge}
batch_sizes: [2]
seeds: 1
initial: 8
budget: 13
