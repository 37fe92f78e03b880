name: catalysts
description: >-
  Predictive-gradient catalysts against their base criteria (Rahat et al., arXiv 2606.06984). The problems, sizes and
  budget are the paper's. The surrogate, design, seeds and reference points are our choices.
problems:
  - {use: dtlz1, label: dtlz1, n_variables: 10, n_objectives: 2, reference: [400, 400]}
  - {use: dtlz2, label: dtlz2, n_variables: 10, n_objectives: 2, reference: [2.5, 2.5]}
  - {use: dtlz3, label: dtlz3, n_variables: 10, n_objectives: 2, reference: [1000, 1000]}
  - {use: dtlz4, label: dtlz4, n_variables: 10, n_objectives: 2, reference: [2.5, 2.5]}
  - {use: dtlz5, label: dtlz5, n_variables: 10, n_objectives: 2, reference: [2.5, 2.5]}  # equals dtlz2
  - {use: dtlz6, label: dtlz6, n_variables: 10, n_objectives: 2, reference: [10, 10]}
  - {use: dtlz7, label: dtlz7, n_variables: 10, n_objectives: 2, reference: [1.1, 22]}
strategies:
  - {use: ehvi, reference: observed, label: ehvi}
  - {use: catalyst, criterion: {use: ehvi, reference: observed}, weights: mgda, label: ehvi-mgda}
  - {use: catalyst, criterion: {use: ehvi, reference: observed}, weights: predefined, label: ehvi-w}
  - augtch
  - {use: catalyst, criterion: augtch, weights: mgda, label: augtch-mgda}
  - {use: catalyst, criterion: augtch, weights: predefined, label: augtch-w}
  - tmpoi
  - {use: catalyst, criterion: tmpoi, weights: mgda, label: tmpoi-mgda}
  - {use: catalyst, criterion: tmpoi, weights: predefined, label: tmpoi-w}
  - saf
  - {use: catalyst, criterion: saf, weights: mgda, label: saf-mgda}
  - {use: catalyst, criterion: saf, weights: predefined, label: saf-w}
surrogate: {use: gp, kernel: matern}
batch_sizes: [1]
seeds: 21
design: lhs
initial: 2d
budget: 30d
log_loss: 1000
