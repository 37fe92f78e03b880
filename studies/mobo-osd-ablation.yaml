name: mobo-osd-ablation
description: >
  MOBO-OSD's number of directions, with and without Pareto front estimation (arXiv 2510.20872), under the protocol of
  the study mobo-osd. The batch size is our choice.
problems:
  - {use: dtlz2, n_variables: 5, n_objectives: 2, label: dtlz2-m2}
  - vlmop2
  - car-side
strategies:
  - {use: mobo-osd, directions: 10, label: pfe-10}
  - {use: mobo-osd, directions: 20, label: pfe-20}
  - {use: mobo-osd, directions: 50, label: pfe-50}
  - {use: mobo-osd, directions: 100, label: pfe-100}
  - {use: mobo-osd, directions: 20, front_samples: 0, label: no-pfe-20}
  - {use: mobo-osd, directions: 100, front_samples: 0, label: no-pfe-100}
  - {use: mobo-osd, directions: 200, front_samples: 0, label: no-pfe-200}
  - {use: mobo-osd, directions: 500, front_samples: 0, label: no-pfe-500}
baseline: pfe-20
batch_sizes: [10]
seeds: 10
initial: 2d+2
budget: 200
design: lhs
surrogate: {use: gp, kernel: matern, output_scale: true, noise: 1.0e-6}
published:
  - {problem: dtlz2-m2, strategy: pfe-20, metric: hypervolume, value: 0.4217, source: arXiv 2510.20872}
  - {problem: vlmop2, strategy: pfe-20, metric: hypervolume, value: 0.3383, source: arXiv 2510.20872}
  - {problem: car-side, strategy: pfe-20, metric: hypervolume, value: 177.48,
     source: arXiv 2510.20872 (reference point unconfirmed)}
  - {problem: dtlz2-m2, strategy: no-pfe-20, metric: hypervolume, value: 0.4041, source: arXiv 2510.20872}
  - {problem: vlmop2, strategy: no-pfe-20, metric: hypervolume, value: 0.2713, source: arXiv 2510.20872}
  - {problem: car-side, strategy: no-pfe-20, metric: hypervolume, value: 145.12,
     source: arXiv 2510.20872 (reference point unconfirmed)}
  - {problem: dtlz2-m2, strategy: no-pfe-500, metric: hypervolume, value: 0.4164, source: arXiv 2510.20872}
  - {problem: vlmop2, strategy: no-pfe-500, metric: hypervolume, value: 0.3159, source: arXiv 2510.20872}
  - {problem: car-side, strategy: no-pfe-500, metric: hypervolume, value: 160.28,
     source: arXiv 2510.20872 (reference point unconfirmed)}
