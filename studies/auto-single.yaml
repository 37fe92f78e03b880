name: auto-single
description: auto with one objective, on six problems that played no part in its tuning.
problems:
  - six-hump-camel
  - cosines
  - {use: griewank, n_variables: 5, label: griewank-5}
  - {use: bbob, function: 8, n_variables: 4, label: rosenbrock-4}
  - {use: bbob, function: 10, n_variables: 5, label: ellipsoidal-5}
  - push4
strategies: [auto, ei, moee]
baseline: ei
seeds: 10
budget: 60
