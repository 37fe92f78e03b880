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
published: published/moee-ablation.csv
