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
published: published/moee.csv
