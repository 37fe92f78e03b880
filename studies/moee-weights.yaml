name: moee-weights
description: >-
  MOEE's TOPSIS weights of exploitation and exploration (Jiang and Li 2025, doi 10.1145/3716504). The default is
  (0.4, 0.6); moee-28 stands for (0.2, 0.8), and so on.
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
  - {use: moee, units: raw, weights: [0.2, 0.8], label: moee-28}
  - {use: moee, units: raw, weights: [0.5, 0.5], label: moee-55}
  - {use: moee, units: raw, weights: [0.6, 0.4], label: moee-64}
  - {use: moee, units: raw, weights: [0.8, 0.2], label: moee-82}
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
  - {problem: wang-freitas, strategy: moee-28, metric: regret, statistic: median, value: 1.678e-09, spread: 2.422e-09, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: moee-55, metric: regret, statistic: median, value: 2, spread: 4.62e-08, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: moee-64, metric: regret, statistic: median, value: 2, spread: 1.679e-07, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: moee-82, metric: regret, statistic: median, value: 2, spread: 6.002e-08, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee, metric: regret, statistic: median, value: 6.188e-08, spread: 8.236e-08, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee-28, metric: regret, statistic: median, value: 3.555e-06, spread: 2.968e-06, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee-55, metric: regret, statistic: median, value: 1.253e-07, spread: 1.231e-07, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee-64, metric: regret, statistic: median, value: 6.567e-08, spread: 8.696e-08, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee-82, metric: regret, statistic: median, value: 4.922e-08, spread: 6.124e-08, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee, metric: regret, statistic: median, value: 2.012e-06, spread: 2.911e-06, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee-28, metric: regret, statistic: median, value: 8.149e-05, spread: 8.561e-05, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee-55, metric: regret, statistic: median, value: 0.0001391, spread: 0.0001445, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee-64, metric: regret, statistic: median, value: 0.0001215, spread: 0.0001414, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee-82, metric: regret, statistic: median, value: 0.0001068, spread: 0.0001272, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee, metric: regret, statistic: median, value: 2.392e-05, spread: 3.536e-05, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee-28, metric: regret, statistic: median, value: 6.06e-06, spread: 8.313e-06, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee-55, metric: regret, statistic: median, value: 1.208e-05, spread: 1.4e-05, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee-64, metric: regret, statistic: median, value: 7.048e-06, spread: 7.164e-06, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee-82, metric: regret, statistic: median, value: 5.591e-06, spread: 6.772e-06, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee, metric: regret, statistic: median, value: 5.657e-09, spread: 5.895e-09, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee-28, metric: regret, statistic: median, value: 4.783e-07, spread: 5.768e-07, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee-55, metric: regret, statistic: median, value: 1.854e-08, spread: 1.492e-08, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee-64, metric: regret, statistic: median, value: 1.493e-08, spread: 1.341e-08, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee-82, metric: regret, statistic: median, value: 1.884e-08, spread: 1.773e-08, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee, metric: regret, statistic: median, value: 0.0005049, spread: 0.0005881, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee-28, metric: regret, statistic: median, value: 0.000883, spread: 0.001064, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee-55, metric: regret, statistic: median, value: 1.724e-05, spread: 2.114e-05, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee-64, metric: regret, statistic: median, value: 2.032e-05, spread: 2.77e-05, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee-82, metric: regret, statistic: median, value: 1.1e-05, spread: 1.436e-05, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee, metric: regret, statistic: median, value: 379.8, spread: 433.6, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee-28, metric: regret, statistic: median, value: 208.9, spread: 250.7, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee-55, metric: regret, statistic: median, value: 273.3, spread: 350.8, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee-64, metric: regret, statistic: median, value: 211.9, spread: 261.5, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee-82, metric: regret, statistic: median, value: 131.6, spread: 133, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee, metric: regret, statistic: median, value: 0.009994, spread: 0.009484, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee-28, metric: regret, statistic: median, value: 0.02274, spread: 0.01787, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee-55, metric: regret, statistic: median, value: 0.008937, spread: 0.006461, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee-64, metric: regret, statistic: median, value: 0.007933, spread: 0.006437, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee-82, metric: regret, statistic: median, value: 0.007898, spread: 0.005412, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee, metric: regret, statistic: median, value: 3.59, spread: 1.002, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee-28, metric: regret, statistic: median, value: 3.488, spread: 0.4291, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee-55, metric: regret, statistic: median, value: 3.426, spread: 0.7981, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee-64, metric: regret, statistic: median, value: 3.414, spread: 0.6084, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee-82, metric: regret, statistic: median, value: 3.427, spread: 0.6702, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee, metric: regret, statistic: median, value: 4.884, spread: 0.9866, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee-28, metric: regret, statistic: median, value: 5.553, spread: 0.6489, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee-55, metric: regret, statistic: median, value: 5.449, spread: 0.6554, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee-64, metric: regret, statistic: median, value: 5.412, spread: 0.6195, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee-82, metric: regret, statistic: median, value: 5.625, spread: 0.9632, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee, metric: regret, statistic: median, value: 0.08389, spread: 0.08586, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee-28, metric: regret, statistic: median, value: 0.108, spread: 0.09729, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee-55, metric: regret, statistic: median, value: 0.08576, spread: 0.06176, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee-64, metric: regret, statistic: median, value: 0.06719, spread: 0.05339, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee-82, metric: regret, statistic: median, value: 0.08559, spread: 0.05244, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee, metric: regret, statistic: median, value: 0.9471, spread: 0.07195, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee-28, metric: regret, statistic: median, value: 0.9454, spread: 0.05414, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee-55, metric: regret, statistic: median, value: 0.9794, spread: 0.07045, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee-64, metric: regret, statistic: median, value: 0.8846, spread: 0.0919, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee-82, metric: regret, statistic: median, value: 0.9572, spread: 0.06126, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee, metric: regret, statistic: median, value: 0.9533, spread: 0.03565, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee-28, metric: regret, statistic: median, value: 1.059, spread: 0.01679, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee-55, metric: regret, statistic: median, value: 1.063, spread: 0.02237, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee-64, metric: regret, statistic: median, value: 1.072, spread: 0.03432, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee-82, metric: regret, statistic: median, value: 1.092, spread: 0.03748, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee, metric: regret, statistic: median, value: 168.3, spread: 50.87, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee-28, metric: regret, statistic: median, value: 209.2, spread: 69.91, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee-55, metric: regret, statistic: median, value: 206.5, spread: 44.83, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee-64, metric: regret, statistic: median, value: 211.2, spread: 25.45, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee-82, metric: regret, statistic: median, value: 210.5, spread: 58.01, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee, metric: regret, statistic: median, value: 2.252e+04, spread: 2.089e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee-28, metric: regret, statistic: median, value: 4.812e+04, spread: 3.368e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee-55, metric: regret, statistic: median, value: 3.089e+04, spread: 2.399e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee-64, metric: regret, statistic: median, value: 2.89e+04, spread: 2.052e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee-82, metric: regret, statistic: median, value: 2.916e+04, spread: 1.997e+04, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee, metric: regret, statistic: median, value: 3.067, spread: 0.5417, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee-28, metric: regret, statistic: median, value: 3.3, spread: 0.8027, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee-55, metric: regret, statistic: median, value: 3.361, spread: 0.6188, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee-64, metric: regret, statistic: median, value: 3.61, spread: 0.9367, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee-82, metric: regret, statistic: median, value: 3.424, spread: 1.021, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee, metric: regret, statistic: median, value: 0.01678, spread: 0.02063, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee-28, metric: regret, statistic: median, value: 0.09746, spread: 0.1187, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee-55, metric: regret, statistic: median, value: 0.0344, spread: 0.03302, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee-64, metric: regret, statistic: median, value: 0.02563, spread: 0.01929, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee-82, metric: regret, statistic: median, value: 0.02189, spread: 0.0156, source: Jiang and Li 2025}
