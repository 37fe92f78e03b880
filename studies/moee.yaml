name: moee
description: >-
  MOEE in both instantiations against ten baselines (Jiang and Li 2025, doi 10.1145/3716504). The published code has
  defects in PI, LCB, SAWEI and MACE that ours does not, so those four may differ from the published medians.
problems:
  - wang-freitas
  - branin
  - goldstein-price
  - cosines
  - six-hump-camel
  - hartmann6
  - gsobol
  - {use: ackley, n_variables: 2, label: ackley-2}
  - {use: ackley, n_variables: 10, label: ackley-10}
  - {use: ackley, n_variables: 20, label: ackley-20}
  - {use: griewank, n_variables: 2, label: griewank-2}
  - {use: griewank, n_variables: 10, label: griewank-10}
  - {use: griewank, n_variables: 20, label: griewank-20}
  - {use: bbob, function: 6, n_variables: 10, label: attractive-sector}
  - {use: bbob, function: 10, n_variables: 10, label: ellipsoidal}
  - {use: bbob, function: 20, n_variables: 10, label: schwefel}
  - push4
  - push8
  - svm-wdbc
strategies:
  - {use: moee, units: raw, label: moee}
  - {use: moee, units: raw, criteria: ei, label: moee-ei}
  - pi
  - ei
  - lcb
  - eps-rs
  - eps-pf
  - {use: sawei, units: raw, label: sawei}
  - {use: mgfi, units: raw, label: mgfi}
  # These two standardise outputs and learn the noise. The paper's 5000d-1000 raw samples would take KG 2 GB at d = 20.
  - {use: kg, label: kg, surrogate: {use: gp, kernel: matern, ard: false}, raw_samples: 9000}
  - {use: jes, label: jes, surrogate: {use: gp, kernel: matern, ard: false}, raw_samples: 5000d-1000}
  - mace
baseline: moee
surrogate:  # the paper's
  use: gp
  kernel: matern
  ard: false
  output_scale: true
  noise: 1.0e-6
  mean: zero
  priors: false
  standardize: false
  normalize: false
  restarts: 9
batch_sizes: [1]
seeds: 30
design: maximin-lhs
initial: 2d
budget: 250

# Medians and MADs (× 1.4826) of the authors' 30 runs, github.com/ChaoJiang52/TELO-MOEE (MIT).
# Push8 is left out: they subtract an estimated optimum, and we do not.
published:
  - {problem: wang-freitas, strategy: moee, metric: regret, statistic: median, value: 1.543e-08, spread: 2.275e-08, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: moee-ei, metric: regret, statistic: median, value: 2, spread: 8.121e-08, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: pi, metric: regret, statistic: median, value: 2.04, spread: 0.05797, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: ei, metric: regret, statistic: median, value: 2, spread: 5.435e-07, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: lcb, metric: regret, statistic: median, value: 2, spread: 6.367e-07, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: eps-rs, metric: regret, statistic: median, value: 1.01, spread: 1.467, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: eps-pf, metric: regret, statistic: median, value: 2, spread: 1.762e-11, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: sawei, metric: regret, statistic: median, value: 2, spread: 1.761e-06, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: mgfi, metric: regret, statistic: median, value: 2, spread: 1.416e-06, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: kg, metric: regret, statistic: median, value: 0.01336, spread: 0.01867, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: jes, metric: regret, statistic: median, value: 2, spread: 1.018e-06, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: mace, metric: regret, statistic: median, value: 2, spread: 3.339e-10, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee, metric: regret, statistic: median, value: 6.188e-08, spread: 8.236e-08, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee-ei, metric: regret, statistic: median, value: 2.84e-08, spread: 4.057e-08, source: Jiang and Li 2025}
  - {problem: branin, strategy: pi, metric: regret, statistic: median, value: 2.249e-05, spread: 3.265e-05, source: Jiang and Li 2025}
  - {problem: branin, strategy: ei, metric: regret, statistic: median, value: 1.068e-06, spread: 1.241e-06, source: Jiang and Li 2025}
  - {problem: branin, strategy: lcb, metric: regret, statistic: median, value: 2.832e-08, spread: 2.327e-08, source: Jiang and Li 2025}
  - {problem: branin, strategy: eps-rs, metric: regret, statistic: median, value: 2.386e-06, spread: 1.957e-06, source: Jiang and Li 2025}
  - {problem: branin, strategy: eps-pf, metric: regret, statistic: median, value: 3.451e-06, spread: 2.884e-06, source: Jiang and Li 2025}
  - {problem: branin, strategy: sawei, metric: regret, statistic: median, value: 2.311e-06, spread: 2.278e-06, source: Jiang and Li 2025}
  - {problem: branin, strategy: mgfi, metric: regret, statistic: median, value: 1.786e-06, spread: 2.588e-06, source: Jiang and Li 2025}
  - {problem: branin, strategy: kg, metric: regret, statistic: median, value: 7.181e-05, spread: 9.296e-05, source: Jiang and Li 2025}
  - {problem: branin, strategy: jes, metric: regret, statistic: median, value: 0.001697, spread: 0.002086, source: Jiang and Li 2025}
  - {problem: branin, strategy: mace, metric: regret, statistic: median, value: 5.208e-09, spread: 7.173e-09, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee, metric: regret, statistic: median, value: 2.012e-06, spread: 2.911e-06, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee-ei, metric: regret, statistic: median, value: 1.316e-06, spread: 1.951e-06, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: pi, metric: regret, statistic: median, value: 0.0003501, spread: 0.0004127, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: ei, metric: regret, statistic: median, value: 0.0005189, spread: 0.0007428, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: lcb, metric: regret, statistic: median, value: 1.82, spread: 2.662, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: eps-rs, metric: regret, statistic: median, value: 4.656e-05, spread: 5.603e-05, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: eps-pf, metric: regret, statistic: median, value: 8.796e-05, spread: 0.0001139, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: sawei, metric: regret, statistic: median, value: 1.358e-05, spread: 1.927e-05, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: mgfi, metric: regret, statistic: median, value: 0.5047, spread: 0, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: kg, metric: regret, statistic: median, value: 0.6702, spread: 0.4642, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: jes, metric: regret, statistic: median, value: 0.6801, spread: 0.7179, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: mace, metric: regret, statistic: median, value: 0.0001726, spread: 0.0002559, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee, metric: regret, statistic: median, value: 2.392e-05, spread: 3.536e-05, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee-ei, metric: regret, statistic: median, value: 5.918e-06, spread: 8.727e-06, source: Jiang and Li 2025}
  - {problem: cosines, strategy: pi, metric: regret, statistic: median, value: 0.00176, spread: 0.002393, source: Jiang and Li 2025}
  - {problem: cosines, strategy: ei, metric: regret, statistic: median, value: 4.789e-09, spread: 6.453e-09, source: Jiang and Li 2025}
  - {problem: cosines, strategy: lcb, metric: regret, statistic: median, value: 0.0001065, spread: 0.0001329, source: Jiang and Li 2025}
  - {problem: cosines, strategy: eps-rs, metric: regret, statistic: median, value: 8.408e-06, spread: 1.162e-05, source: Jiang and Li 2025}
  - {problem: cosines, strategy: eps-pf, metric: regret, statistic: median, value: 2.859e-06, spread: 4.048e-06, source: Jiang and Li 2025}
  - {problem: cosines, strategy: sawei, metric: regret, statistic: median, value: 4.874e-09, spread: 5.683e-09, source: Jiang and Li 2025}
  - {problem: cosines, strategy: mgfi, metric: regret, statistic: median, value: 3.186e-05, spread: 4.53e-05, source: Jiang and Li 2025}
  - {problem: cosines, strategy: kg, metric: regret, statistic: median, value: 0.02508, spread: 0.02792, source: Jiang and Li 2025}
  - {problem: cosines, strategy: jes, metric: regret, statistic: median, value: 0.0006931, spread: 0.0009329, source: Jiang and Li 2025}
  - {problem: cosines, strategy: mace, metric: regret, statistic: median, value: 2.8e-07, spread: 4.131e-07, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee, metric: regret, statistic: median, value: 5.657e-09, spread: 5.895e-09, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee-ei, metric: regret, statistic: median, value: 5.878e-09, spread: 7.276e-09, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: pi, metric: regret, statistic: median, value: 2.371e-06, spread: 3.252e-06, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: ei, metric: regret, statistic: median, value: 8.148e-08, spread: 7.883e-08, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: lcb, metric: regret, statistic: median, value: 4.29e-09, spread: 4.095e-09, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: eps-rs, metric: regret, statistic: median, value: 9.667e-07, spread: 9.046e-07, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: eps-pf, metric: regret, statistic: median, value: 1.214e-06, spread: 1.229e-06, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: sawei, metric: regret, statistic: median, value: 1.707e-07, spread: 2.42e-07, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: mgfi, metric: regret, statistic: median, value: 1.973e-07, spread: 2.919e-07, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: kg, metric: regret, statistic: median, value: 0.002441, spread: 0.00299, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: jes, metric: regret, statistic: median, value: 0.0002641, spread: 0.0002244, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: mace, metric: regret, statistic: median, value: 7.226e-10, spread: 7.802e-10, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee, metric: regret, statistic: median, value: 0.0005049, spread: 0.0005881, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee-ei, metric: regret, statistic: median, value: 0.0002175, spread: 0.0002893, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: pi, metric: regret, statistic: median, value: 0.001029, spread: 0.001393, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: ei, metric: regret, statistic: median, value: 0.0009393, spread: 0.001232, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: lcb, metric: regret, statistic: median, value: 0.003422, spread: 0.003367, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: eps-rs, metric: regret, statistic: median, value: 0.0008811, spread: 0.0005471, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: eps-pf, metric: regret, statistic: median, value: 0.001203, spread: 0.0007362, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: sawei, metric: regret, statistic: median, value: 0.0523, spread: 0.07495, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: mgfi, metric: regret, statistic: median, value: 0.07715, spread: 0.1046, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: kg, metric: regret, statistic: median, value: 0.04292, spread: 0.02229, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: jes, metric: regret, statistic: median, value: 0.001878, spread: 0.001214, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: mace, metric: regret, statistic: median, value: 1.549e-05, spread: 2.111e-05, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee, metric: regret, statistic: median, value: 379.8, spread: 433.6, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee-ei, metric: regret, statistic: median, value: 494.8, spread: 678.3, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: pi, metric: regret, statistic: median, value: 311.9, spread: 338.6, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: ei, metric: regret, statistic: median, value: 439.2, spread: 492.7, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: lcb, metric: regret, statistic: median, value: 57.87, spread: 49.11, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: eps-rs, metric: regret, statistic: median, value: 166.4, spread: 203.3, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: eps-pf, metric: regret, statistic: median, value: 327.6, spread: 434.4, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: sawei, metric: regret, statistic: median, value: 667.4, spread: 723.6, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: mgfi, metric: regret, statistic: median, value: 2893, spread: 2512, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: kg, metric: regret, statistic: median, value: 1942, spread: 2010, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: jes, metric: regret, statistic: median, value: 2686, spread: 2908, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: mace, metric: regret, statistic: median, value: 33.84, spread: 43.35, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee, metric: regret, statistic: median, value: 0.009994, spread: 0.009484, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee-ei, metric: regret, statistic: median, value: 0.007406, spread: 0.004081, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: pi, metric: regret, statistic: median, value: 0.5997, spread: 0.3859, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: ei, metric: regret, statistic: median, value: 0.6143, spread: 0.3993, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: lcb, metric: regret, statistic: median, value: 2.608, spread: 0.8541, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: eps-rs, metric: regret, statistic: median, value: 0.01726, spread: 0.01079, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: eps-pf, metric: regret, statistic: median, value: 0.01666, spread: 0.01239, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: sawei, metric: regret, statistic: median, value: 0.1415, spread: 0.1981, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: mgfi, metric: regret, statistic: median, value: 2.591, spread: 0.9977, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: kg, metric: regret, statistic: median, value: 0.7121, spread: 0.6823, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: jes, metric: regret, statistic: median, value: 1.03, spread: 0.8772, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: mace, metric: regret, statistic: median, value: 0.3824, spread: 0.2648, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee, metric: regret, statistic: median, value: 3.59, spread: 1.002, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee-ei, metric: regret, statistic: median, value: 3.89, spread: 0.9518, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: pi, metric: regret, statistic: median, value: 9.094, spread: 1.032, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: ei, metric: regret, statistic: median, value: 7.973, spread: 1.588, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: lcb, metric: regret, statistic: median, value: 18.41, spread: 1.848, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: eps-rs, metric: regret, statistic: median, value: 4.485, spread: 0.5491, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: eps-pf, metric: regret, statistic: median, value: 4.359, spread: 0.5227, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: sawei, metric: regret, statistic: median, value: 17.41, spread: 3.061, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: mgfi, metric: regret, statistic: median, value: 12.93, spread: 3.385, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: kg, metric: regret, statistic: median, value: 19.12, spread: 0.6321, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: jes, metric: regret, statistic: median, value: 18.95, spread: 0.3627, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: mace, metric: regret, statistic: median, value: 8.655, spread: 1.29, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee, metric: regret, statistic: median, value: 4.884, spread: 0.9866, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee-ei, metric: regret, statistic: median, value: 5.346, spread: 2.043, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: pi, metric: regret, statistic: median, value: 14.33, spread: 0.5777, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: ei, metric: regret, statistic: median, value: 11.6, spread: 1.494, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: lcb, metric: regret, statistic: median, value: 20.48, spread: 0.2501, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: eps-rs, metric: regret, statistic: median, value: 8.493, spread: 1.675, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: eps-pf, metric: regret, statistic: median, value: 7.948, spread: 1.044, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: sawei, metric: regret, statistic: median, value: 16.17, spread: 3.421, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: mgfi, metric: regret, statistic: median, value: 17.91, spread: 2.824, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: kg, metric: regret, statistic: median, value: 20.14, spread: 0.2526, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: jes, metric: regret, statistic: median, value: 20.19, spread: 0.1439, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: mace, metric: regret, statistic: median, value: 17.44, spread: 3.697, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee, metric: regret, statistic: median, value: 0.08389, spread: 0.08586, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee-ei, metric: regret, statistic: median, value: 0.04695, spread: 0.05862, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: pi, metric: regret, statistic: median, value: 0.2205, spread: 0.09673, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: ei, metric: regret, statistic: median, value: 0.2575, spread: 0.1782, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: lcb, metric: regret, statistic: median, value: 0.3735, spread: 0.2937, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: eps-rs, metric: regret, statistic: median, value: 0.06946, spread: 0.06684, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: eps-pf, metric: regret, statistic: median, value: 0.05509, spread: 0.0411, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: sawei, metric: regret, statistic: median, value: 0.1197, spread: 0.1173, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: mgfi, metric: regret, statistic: median, value: 0.5298, spread: 0.3603, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: kg, metric: regret, statistic: median, value: 0.6991, spread: 0.5582, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: jes, metric: regret, statistic: median, value: 0.06335, spread: 0.03378, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: mace, metric: regret, statistic: median, value: 0.2368, spread: 0.134, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee, metric: regret, statistic: median, value: 0.9471, spread: 0.07195, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee-ei, metric: regret, statistic: median, value: 1, spread: 0.02434, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: pi, metric: regret, statistic: median, value: 1.597, spread: 0.3052, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: ei, metric: regret, statistic: median, value: 1.773, spread: 0.55, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: lcb, metric: regret, statistic: median, value: 154.9, spread: 37.51, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: eps-rs, metric: regret, statistic: median, value: 0.9373, spread: 0.07142, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: eps-pf, metric: regret, statistic: median, value: 0.9605, spread: 0.06605, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: sawei, metric: regret, statistic: median, value: 3.77, spread: 2.529, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: mgfi, metric: regret, statistic: median, value: 3.924, spread: 1.279, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: kg, metric: regret, statistic: median, value: 90.46, spread: 15.3, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: jes, metric: regret, statistic: median, value: 93.9, spread: 16.23, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: mace, metric: regret, statistic: median, value: 154.9, spread: 37.51, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee, metric: regret, statistic: median, value: 0.9533, spread: 0.03565, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee-ei, metric: regret, statistic: median, value: 0.9814, spread: 0.05011, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: pi, metric: regret, statistic: median, value: 5.846, spread: 1.533, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: ei, metric: regret, statistic: median, value: 2.267, spread: 0.3923, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: lcb, metric: regret, statistic: median, value: 363.1, spread: 40.28, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: eps-rs, metric: regret, statistic: median, value: 1.12, spread: 0.02275, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: eps-pf, metric: regret, statistic: median, value: 1.113, spread: 0.02102, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: sawei, metric: regret, statistic: median, value: 7.482, spread: 5.829, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: mgfi, metric: regret, statistic: median, value: 217.3, spread: 0, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: kg, metric: regret, statistic: median, value: 288.6, spread: 32.59, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: jes, metric: regret, statistic: median, value: 283.1, spread: 34.05, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: mace, metric: regret, statistic: median, value: 363.1, spread: 40.28, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee, metric: regret, statistic: median, value: 168.3, spread: 50.87, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee-ei, metric: regret, statistic: median, value: 205.7, spread: 89.03, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: pi, metric: regret, statistic: median, value: 100.2, spread: 32.22, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: ei, metric: regret, statistic: median, value: 97.38, spread: 27.02, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: lcb, metric: regret, statistic: median, value: 1140, spread: 0, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: eps-rs, metric: regret, statistic: median, value: 177.2, spread: 48.63, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: eps-pf, metric: regret, statistic: median, value: 208.7, spread: 37.13, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: sawei, metric: regret, statistic: median, value: 63.7, spread: 12.96, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: mgfi, metric: regret, statistic: median, value: 204.8, spread: 0, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: kg, metric: regret, statistic: median, value: 99.92, spread: 39.28, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: jes, metric: regret, statistic: median, value: 140.3, spread: 50.41, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: mace, metric: regret, statistic: median, value: 7016, spread: 8712, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee, metric: regret, statistic: median, value: 2.252e+04, spread: 2.089e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee-ei, metric: regret, statistic: median, value: 2.208e+04, spread: 2.307e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: pi, metric: regret, statistic: median, value: 7.44e+04, spread: 3.302e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: ei, metric: regret, statistic: median, value: 6.468e+04, spread: 2.18e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: lcb, metric: regret, statistic: median, value: 1.305e+05, spread: 5.791e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: eps-rs, metric: regret, statistic: median, value: 3.706e+04, spread: 3.341e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: eps-pf, metric: regret, statistic: median, value: 4.292e+04, spread: 3.346e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: sawei, metric: regret, statistic: median, value: 6.402e+04, spread: 2.279e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: mgfi, metric: regret, statistic: median, value: 3.809e+04, spread: 3.012e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: kg, metric: regret, statistic: median, value: 9.348e+04, spread: 5.427e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: jes, metric: regret, statistic: median, value: 1.544e+05, spread: 7.722e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: mace, metric: regret, statistic: median, value: 1.349e+05, spread: 8.506e+04, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee, metric: regret, statistic: median, value: 3.067, spread: 0.5417, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee-ei, metric: regret, statistic: median, value: 3.857, spread: 1.651, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: pi, metric: regret, statistic: median, value: 4.042, spread: 1.04, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: ei, metric: regret, statistic: median, value: 3.96, spread: 1.403, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: lcb, metric: regret, statistic: median, value: 1.498e+04, spread: 6632, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: eps-rs, metric: regret, statistic: median, value: 2.975, spread: 0.4923, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: eps-pf, metric: regret, statistic: median, value: 3.246, spread: 0.7053, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: sawei, metric: regret, statistic: median, value: 3.994, spread: 0.7295, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: mgfi, metric: regret, statistic: median, value: 8186, spread: 0, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: kg, metric: regret, statistic: median, value: 4.165, spread: 1.227, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: jes, metric: regret, statistic: median, value: 67.81, spread: 94.92, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: mace, metric: regret, statistic: median, value: 1.498e+04, spread: 6632, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee, metric: regret, statistic: median, value: 0.01678, spread: 0.02063, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee-ei, metric: regret, statistic: median, value: 0.03657, spread: 0.04863, source: Jiang and Li 2025}
  - {problem: push4, strategy: pi, metric: regret, statistic: median, value: 0.05629, spread: 0.04105, source: Jiang and Li 2025}
  - {problem: push4, strategy: ei, metric: regret, statistic: median, value: 0.1653, spread: 0.1103, source: Jiang and Li 2025}
  - {problem: push4, strategy: lcb, metric: regret, statistic: median, value: 0.4849, spread: 0.337, source: Jiang and Li 2025}
  - {problem: push4, strategy: eps-rs, metric: regret, statistic: median, value: 0.03611, spread: 0.0357, source: Jiang and Li 2025}
  - {problem: push4, strategy: eps-pf, metric: regret, statistic: median, value: 0.02043, spread: 0.01267, source: Jiang and Li 2025}
  - {problem: push4, strategy: sawei, metric: regret, statistic: median, value: 0.2645, spread: 0.2754, source: Jiang and Li 2025}
  - {problem: push4, strategy: mgfi, metric: regret, statistic: median, value: 0.3716, spread: 0.201, source: Jiang and Li 2025}
  - {problem: push4, strategy: kg, metric: regret, statistic: median, value: 0.1508, spread: 0.1121, source: Jiang and Li 2025}
  - {problem: push4, strategy: jes, metric: regret, statistic: median, value: 0.2483, spread: 0.1863, source: Jiang and Li 2025}
  - {problem: push4, strategy: mace, metric: regret, statistic: median, value: 0.1371, spread: 0.09147, source: Jiang and Li 2025}
