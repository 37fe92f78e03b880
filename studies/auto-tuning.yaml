name: auto-tuning
description: The problems on which auto was tuned, and auto without each of its parts.
problems:
  - {use: zdt2, noise: {of_range: 0.01}, label: zdt2}
  - {use: zdt6, noise: {of_range: 0.01}, label: zdt6}
  - dtlz2
  - {use: branin-currin, noise: {of_range: 0.01}, label: branin-currin}
  - {use: vehicle-crash, noise: {of_range: 0.01}, label: vehicle-crash}
  - vlmop2
  - welded-beam
  - speed-reducer
  - marine-design
  - {use: zdt4, noise: {of_range: 0.01}, label: zdt4}
  - {use: dtlz1, noise: {of_range: 0.01}, label: dtlz1}
  - {use: pymoo, name: wfg7, n_variables: 6, n_objectives: 2, label: wfg7}
  - {use: pymoo, name: wfg5, n_variables: 6, n_objectives: 2, noise: {of_range: 0.01}, label: wfg5}
  - {use: moved, problem: {use: zdt2, n_variables: 5}, instance: 1, label: zdt2-shifted}
  - {use: moved, problem: {use: dtlz2, n_variables: 5, n_objectives: 2, reference: 2}, angle: 45, instance: 1,
     label: dtlz2-rotated}
strategies:
  - auto
  - {use: auto, surrogate: gp, label: plain-gp}
  - {use: auto, surrogate: {use: warped-gp, additive: false}, label: no-additive}
  - {use: auto, surrogate: {use: warped-gp, rough: false}, label: no-rough}
  - {use: auto, surrogate: {use: warped-gp, warp_inputs: false}, label: no-input-warp}
  - {use: auto, surrogate: {use: warped-gp, warp_outputs: false}, label: no-output-warp}
  - {use: auto, settle_front: false, label: no-settling}
  - {use: auto, uniform_candidates: 512, local_candidates: 0, label: no-local}
  - {use: auto, iterations: 0, label: no-polish}
  - qlognehvi
  - qhax-ucb
baseline: auto
batch_sizes: [4]
seeds: 10
initial: 20
budget: 60
