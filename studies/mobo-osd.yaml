name: mobo-osd
description: >
  MOBO-OSD and its rivals on problems of two to six objectives (arXiv 2510.20872). The budget, design, surrogate,
  dimensions and reference points are our choices.
problems:
  - zdt1
  - {use: dtlz2, n_variables: 5, n_objectives: 2, label: dtlz2-m2}
  - {use: dtlz2, n_variables: 5, n_objectives: 3, label: dtlz2-m3}
  - {use: dtlz2, n_variables: 5, n_objectives: 4, label: dtlz2-m4}
  - vlmop2
  - speed-reducer
  - {use: speed-reducer, n_objectives: 2, label: speed-reducer-m2}  # without the violation objective
  - car-side
  - {use: car-side, n_objectives: 3, label: car-side-m3}  # likewise
  - marine-design
  - water-planning
strategies:
  - mobo-osd
  - dgemo
  - usemo
  - {use: usemo, acquisition: lcb, label: usemo-lcb}
  - nsga2
  - qlogehvi
baseline: mobo-osd
batch_sizes: [1, 4, 8, 10]
seeds: 10
initial: 2d+2
budget: 200
design: lhs
surrogate: {use: gp, kernel: matern, output_scale: true, noise: 1.0e-6}
published:
  - {problem: dtlz2-m2, strategy: mobo-osd, metric: hypervolume, value: 0.4217, source: arXiv 2510.20872}
  - {problem: vlmop2, strategy: mobo-osd, metric: hypervolume, value: 0.3383, source: arXiv 2510.20872}
  - {problem: car-side, strategy: mobo-osd, metric: hypervolume, value: 177.48,
     source: arXiv 2510.20872 (reference point unconfirmed)}
