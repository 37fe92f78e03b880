name: moee-ablation
description: >-
  MOEE against its four ablations (Jiang and Li 2025, doi 10.1145/3716504), and the switching rule of the published
  code against the one that the paper describes.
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
  - {use: moee, units: raw, rule: paper, label: moee-paper-rule}
  - {use: moee, units: raw, ablation: pf, label: moee-pf}
  - {use: moee, units: raw, ablation: exploit, label: moee-exploit}
  - {use: moee, units: raw, ablation: epf, label: moee-epf}
  - {use: moee, units: raw, ablation: switch, label: moee-switch}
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
  - {problem: wang-freitas, strategy: moee-pf, metric: regret, statistic: median, value: 3.716e-05, spread: 5.144e-05, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: moee-exploit, metric: regret, statistic: median, value: 2, spread: 2.219e-05, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: moee-epf, metric: regret, statistic: median, value: 2.061e-09, spread: 2.915e-09, source: Jiang and Li 2025}
  - {problem: wang-freitas, strategy: moee-switch, metric: regret, statistic: median, value: 3.909e-10, spread: 5.725e-10, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee, metric: regret, statistic: median, value: 6.188e-08, spread: 8.236e-08, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee-pf, metric: regret, statistic: median, value: 0.0004665, spread: 0.0005953, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee-exploit, metric: regret, statistic: median, value: 2.081e-06, spread: 2.343e-06, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee-epf, metric: regret, statistic: median, value: 9.134e-07, spread: 1.074e-06, source: Jiang and Li 2025}
  - {problem: branin, strategy: moee-switch, metric: regret, statistic: median, value: 9.207e-07, spread: 1.204e-06, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee, metric: regret, statistic: median, value: 2.012e-06, spread: 2.911e-06, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee-pf, metric: regret, statistic: median, value: 1.402, spread: 1.569, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee-exploit, metric: regret, statistic: median, value: 0.0001789, spread: 0.0002632, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee-epf, metric: regret, statistic: median, value: 1.452e-05, spread: 1.727e-05, source: Jiang and Li 2025}
  - {problem: goldstein-price, strategy: moee-switch, metric: regret, statistic: median, value: 1.842e-05, spread: 2.037e-05, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee, metric: regret, statistic: median, value: 2.392e-05, spread: 3.536e-05, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee-pf, metric: regret, statistic: median, value: 0.006659, spread: 0.009079, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee-exploit, metric: regret, statistic: median, value: 4.979e-06, spread: 7.255e-06, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee-epf, metric: regret, statistic: median, value: 3.871e-07, spread: 4.666e-07, source: Jiang and Li 2025}
  - {problem: cosines, strategy: moee-switch, metric: regret, statistic: median, value: 2.24e-06, spread: 3.134e-06, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee, metric: regret, statistic: median, value: 5.657e-09, spread: 5.895e-09, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee-pf, metric: regret, statistic: median, value: 0.0002025, spread: 0.0002748, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee-exploit, metric: regret, statistic: median, value: 9.716e-07, spread: 8.606e-07, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee-epf, metric: regret, statistic: median, value: 1.282e-07, spread: 1.728e-07, source: Jiang and Li 2025}
  - {problem: six-hump-camel, strategy: moee-switch, metric: regret, statistic: median, value: 1.452e-07, spread: 1.245e-07, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee, metric: regret, statistic: median, value: 0.0005049, spread: 0.0005881, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee-pf, metric: regret, statistic: median, value: 0.02326, spread: 0.01952, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee-exploit, metric: regret, statistic: median, value: 0.001034, spread: 0.000849, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee-epf, metric: regret, statistic: median, value: 8.241e-05, spread: 6.622e-05, source: Jiang and Li 2025}
  - {problem: hartmann6, strategy: moee-switch, metric: regret, statistic: median, value: 5.793e-05, spread: 4.459e-05, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee, metric: regret, statistic: median, value: 379.8, spread: 433.6, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee-pf, metric: regret, statistic: median, value: 975.8, spread: 1261, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee-exploit, metric: regret, statistic: median, value: 278.6, spread: 313.7, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee-epf, metric: regret, statistic: median, value: 308.4, spread: 358.7, source: Jiang and Li 2025}
  - {problem: gsobol, strategy: moee-switch, metric: regret, statistic: median, value: 251.8, spread: 297.4, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee, metric: regret, statistic: median, value: 0.009994, spread: 0.009484, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee-pf, metric: regret, statistic: median, value: 0.04689, spread: 0.03508, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee-exploit, metric: regret, statistic: median, value: 0.01813, spread: 0.01137, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee-epf, metric: regret, statistic: median, value: 0.02052, spread: 0.008949, source: Jiang and Li 2025}
  - {problem: ackley-2, strategy: moee-switch, metric: regret, statistic: median, value: 0.02278, spread: 0.009026, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee, metric: regret, statistic: median, value: 3.59, spread: 1.002, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee-pf, metric: regret, statistic: median, value: 5.387, spread: 0.8078, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee-exploit, metric: regret, statistic: median, value: 4.514, spread: 1.014, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee-epf, metric: regret, statistic: median, value: 4.697, spread: 0.5204, source: Jiang and Li 2025}
  - {problem: ackley-10, strategy: moee-switch, metric: regret, statistic: median, value: 4.682, spread: 0.4813, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee, metric: regret, statistic: median, value: 4.884, spread: 0.9866, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee-pf, metric: regret, statistic: median, value: 10.45, spread: 0.988, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee-exploit, metric: regret, statistic: median, value: 7.765, spread: 1.02, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee-epf, metric: regret, statistic: median, value: 8.422, spread: 0.6228, source: Jiang and Li 2025}
  - {problem: ackley-20, strategy: moee-switch, metric: regret, statistic: median, value: 8.494, spread: 0.6227, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee, metric: regret, statistic: median, value: 0.08389, spread: 0.08586, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee-pf, metric: regret, statistic: median, value: 0.5394, spread: 0.3405, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee-exploit, metric: regret, statistic: median, value: 0.07533, spread: 0.07145, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee-epf, metric: regret, statistic: median, value: 0.07126, spread: 0.05933, source: Jiang and Li 2025}
  - {problem: griewank-2, strategy: moee-switch, metric: regret, statistic: median, value: 0.0745, spread: 0.04159, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee, metric: regret, statistic: median, value: 0.9471, spread: 0.07195, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee-pf, metric: regret, statistic: median, value: 1.105, spread: 0.08679, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee-exploit, metric: regret, statistic: median, value: 0.9402, spread: 0.05787, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee-epf, metric: regret, statistic: median, value: 1.069, spread: 0.03428, source: Jiang and Li 2025}
  - {problem: griewank-10, strategy: moee-switch, metric: regret, statistic: median, value: 1.077, spread: 0.02953, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee, metric: regret, statistic: median, value: 0.9533, spread: 0.03565, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee-pf, metric: regret, statistic: median, value: 2.285, spread: 0.9184, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee-exploit, metric: regret, statistic: median, value: 1.113, spread: 0.03389, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee-epf, metric: regret, statistic: median, value: 3.75, spread: 0.7212, source: Jiang and Li 2025}
  - {problem: griewank-20, strategy: moee-switch, metric: regret, statistic: median, value: 3.652, spread: 0.7549, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee, metric: regret, statistic: median, value: 168.3, spread: 50.87, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee-pf, metric: regret, statistic: median, value: 158.6, spread: 55.75, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee-exploit, metric: regret, statistic: median, value: 215.4, spread: 62.8, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee-epf, metric: regret, statistic: median, value: 199.9, spread: 31.09, source: Jiang and Li 2025}
  - {problem: attractive-sector, strategy: moee-switch, metric: regret, statistic: median, value: 162.2, spread: 61.89, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee, metric: regret, statistic: median, value: 2.252e+04, spread: 2.089e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee-pf, metric: regret, statistic: median, value: 5.13e+04, spread: 2.587e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee-exploit, metric: regret, statistic: median, value: 3.813e+04, spread: 3.335e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee-epf, metric: regret, statistic: median, value: 5.673e+04, spread: 4.782e+04, source: Jiang and Li 2025}
  - {problem: ellipsoidal, strategy: moee-switch, metric: regret, statistic: median, value: 5.233e+04, spread: 4.587e+04, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee, metric: regret, statistic: median, value: 3.067, spread: 0.5417, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee-pf, metric: regret, statistic: median, value: 90.65, spread: 122.4, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee-exploit, metric: regret, statistic: median, value: 3.325, spread: 0.5917, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee-epf, metric: regret, statistic: median, value: 3.337, spread: 0.5881, source: Jiang and Li 2025}
  - {problem: schwefel, strategy: moee-switch, metric: regret, statistic: median, value: 3.517, spread: 0.4216, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee, metric: regret, statistic: median, value: 0.01678, spread: 0.02063, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee-pf, metric: regret, statistic: median, value: 0.09707, spread: 0.04265, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee-exploit, metric: regret, statistic: median, value: 0.02533, spread: 0.01793, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee-epf, metric: regret, statistic: median, value: 0.03271, spread: 0.03531, source: Jiang and Li 2025}
  - {problem: push4, strategy: moee-switch, metric: regret, statistic: median, value: 0.03675, spread: 0.04388, source: Jiang and Li 2025}
