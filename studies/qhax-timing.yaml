description: >-
  The run times of the qHAX paper (arXiv 2609.31940), on its libraries and with its optimiser settings. The published
  seconds are from 12 cores of an EPYC 9654, so compare their order, not their size.
surrogate: botorch
search: pymoo
parallelism: runs
strategies:
  - qhax-ucb
  - qhax-ei
  - {use: qmojes, label: qmojes, <<: &paper {restarts: 10, raw_samples: 500, batch_limit: 5, iterations: 100}}
  - {use: qhvkg, label: qhvkg, <<: *paper, restarts: 1}
  - {use: qlognparego, label: qlognparego, <<: *paper}
  - {use: qlognehvi, label: qlognehvi, <<: *paper}
baseline: qhax-ucb
problems: [zdt2, zdt4, zdt6, dtlz1, dtlz2, dtlz3, branin-currin, welded-beam, vehicle-crash]
batch_sizes: [3, 1]
seeds: 20
initial: 30
budget: 105
noise: 0.01
published:
  - {problem: zdt2, strategy: qhax-ucb, batch_size: 3, value: 230, <<: &table {metric: wall_seconds, source: arXiv 2609.31940}}
  - {problem: zdt2, strategy: qhax-ucb, batch_size: 1, value: 677, <<: *table}
  - {problem: zdt2, strategy: qhax-ei, batch_size: 3, value: 227, <<: *table}
  - {problem: zdt2, strategy: qhax-ei, batch_size: 1, value: 715, <<: *table}
  - {problem: zdt2, strategy: qmojes, batch_size: 3, value: 1835, <<: *table}
  - {problem: zdt2, strategy: qmojes, batch_size: 1, value: 2946, <<: *table}
  - {problem: zdt2, strategy: qhvkg, batch_size: 3, value: 268, <<: *table}
  - {problem: zdt2, strategy: qhvkg, batch_size: 1, value: 558, <<: *table}
  - {problem: zdt2, strategy: qlognparego, batch_size: 3, value: 454, <<: *table}
  - {problem: zdt2, strategy: qlognparego, batch_size: 1, value: 127, <<: *table}
  - {problem: zdt2, strategy: qlognehvi, batch_size: 3, value: 674, <<: *table}
  - {problem: zdt2, strategy: qlognehvi, batch_size: 1, value: 186, <<: *table}
  - {problem: zdt4, strategy: qhax-ucb, batch_size: 3, value: 214, <<: *table}
  - {problem: zdt4, strategy: qhax-ucb, batch_size: 1, value: 798, <<: *table}
  - {problem: zdt4, strategy: qhax-ei, batch_size: 3, value: 219, <<: *table}
  - {problem: zdt4, strategy: qhax-ei, batch_size: 1, value: 614, <<: *table}
  - {problem: zdt4, strategy: qmojes, batch_size: 3, value: 2817, <<: *table}
  - {problem: zdt4, strategy: qmojes, batch_size: 1, value: 4470, <<: *table}
  - {problem: zdt4, strategy: qhvkg, batch_size: 3, value: 296, <<: *table}
  - {problem: zdt4, strategy: qhvkg, batch_size: 1, value: 669, <<: *table}
  - {problem: zdt4, strategy: qlognparego, batch_size: 3, value: 506, <<: *table}
  - {problem: zdt4, strategy: qlognparego, batch_size: 1, value: 266, <<: *table}
  - {problem: zdt4, strategy: qlognehvi, batch_size: 3, value: 681, <<: *table}
  - {problem: zdt4, strategy: qlognehvi, batch_size: 1, value: 187, <<: *table}
  - {problem: zdt6, strategy: qhax-ucb, batch_size: 3, value: 222, <<: *table}
  - {problem: zdt6, strategy: qhax-ucb, batch_size: 1, value: 598, <<: *table}
  - {problem: zdt6, strategy: qhax-ei, batch_size: 3, value: 215, <<: *table}
  - {problem: zdt6, strategy: qhax-ei, batch_size: 1, value: 612, <<: *table}
  - {problem: zdt6, strategy: qmojes, batch_size: 3, value: 8092, <<: *table}
  - {problem: zdt6, strategy: qmojes, batch_size: 1, value: 17751, <<: *table}
  - {problem: zdt6, strategy: qhvkg, batch_size: 3, value: 322, <<: *table}
  - {problem: zdt6, strategy: qhvkg, batch_size: 1, value: 817, <<: *table}
  - {problem: zdt6, strategy: qlognparego, batch_size: 3, value: 800, <<: *table}
  - {problem: zdt6, strategy: qlognparego, batch_size: 1, value: 228, <<: *table}
  - {problem: zdt6, strategy: qlognehvi, batch_size: 3, value: 953, <<: *table}
  - {problem: zdt6, strategy: qlognehvi, batch_size: 1, value: 524, <<: *table}
  - {problem: dtlz1, strategy: qhax-ucb, batch_size: 3, value: 254, <<: *table}
  - {problem: dtlz1, strategy: qhax-ucb, batch_size: 1, value: 685, <<: *table}
  - {problem: dtlz1, strategy: qhax-ei, batch_size: 3, value: 246, <<: *table}
  - {problem: dtlz1, strategy: qhax-ei, batch_size: 1, value: 718, <<: *table}
  - {problem: dtlz1, strategy: qmojes, batch_size: 3, value: 4637, <<: *table}
  - {problem: dtlz1, strategy: qmojes, batch_size: 1, value: 6884, <<: *table}
  - {problem: dtlz1, strategy: qhvkg, batch_size: 3, value: 424, <<: *table}
  - {problem: dtlz1, strategy: qhvkg, batch_size: 1, value: 1074, <<: *table}
  - {problem: dtlz1, strategy: qlognparego, batch_size: 3, value: 373, <<: *table}
  - {problem: dtlz1, strategy: qlognparego, batch_size: 1, value: 379, <<: *table}
  - {problem: dtlz1, strategy: qlognehvi, batch_size: 3, value: 712, <<: *table}
  - {problem: dtlz1, strategy: qlognehvi, batch_size: 1, value: 453, <<: *table}
  - {problem: dtlz2, strategy: qhax-ucb, batch_size: 3, value: 243, <<: *table}
  - {problem: dtlz2, strategy: qhax-ucb, batch_size: 1, value: 669, <<: *table}
  - {problem: dtlz2, strategy: qhax-ei, batch_size: 3, value: 243, <<: *table}
  - {problem: dtlz2, strategy: qhax-ei, batch_size: 1, value: 685, <<: *table}
  - {problem: dtlz2, strategy: qmojes, batch_size: 3, value: 4090, <<: *table}
  - {problem: dtlz2, strategy: qmojes, batch_size: 1, value: 6523, <<: *table}
  - {problem: dtlz2, strategy: qhvkg, batch_size: 3, value: 390, <<: *table}
  - {problem: dtlz2, strategy: qhvkg, batch_size: 1, value: 960, <<: *table}
  - {problem: dtlz2, strategy: qlognparego, batch_size: 3, value: 353, <<: *table}
  - {problem: dtlz2, strategy: qlognparego, batch_size: 1, value: 271, <<: *table}
  - {problem: dtlz2, strategy: qlognehvi, batch_size: 3, value: 887, <<: *table}
  - {problem: dtlz2, strategy: qlognehvi, batch_size: 1, value: 575, <<: *table}
  - {problem: dtlz3, strategy: qhax-ucb, batch_size: 3, value: 221, <<: *table}
  - {problem: dtlz3, strategy: qhax-ucb, batch_size: 1, value: 667, <<: *table}
  - {problem: dtlz3, strategy: qhax-ei, batch_size: 3, value: 218, <<: *table}
  - {problem: dtlz3, strategy: qhax-ei, batch_size: 1, value: 648, <<: *table}
  - {problem: dtlz3, strategy: qmojes, batch_size: 3, value: 2943, <<: *table}
  - {problem: dtlz3, strategy: qmojes, batch_size: 1, value: 4010, <<: *table}
  - {problem: dtlz3, strategy: qhvkg, batch_size: 3, value: 230, <<: *table}
  - {problem: dtlz3, strategy: qhvkg, batch_size: 1, value: 616, <<: *table}
  - {problem: dtlz3, strategy: qlognparego, batch_size: 3, value: 507, <<: *table}
  - {problem: dtlz3, strategy: qlognparego, batch_size: 1, value: 168, <<: *table}
  - {problem: dtlz3, strategy: qlognehvi, batch_size: 3, value: 506, <<: *table}
  - {problem: dtlz3, strategy: qlognehvi, batch_size: 1, value: 128, <<: *table}
  - {problem: branin-currin, strategy: qhax-ucb, batch_size: 3, value: 246, <<: *table}
  - {problem: branin-currin, strategy: qhax-ucb, batch_size: 1, value: 721, <<: *table}
  - {problem: branin-currin, strategy: qhax-ei, batch_size: 3, value: 242, <<: *table}
  - {problem: branin-currin, strategy: qhax-ei, batch_size: 1, value: 729, <<: *table}
  - {problem: branin-currin, strategy: qmojes, batch_size: 3, value: 2320, <<: *table}
  - {problem: branin-currin, strategy: qmojes, batch_size: 1, value: 3190, <<: *table}
  - {problem: branin-currin, strategy: qhvkg, batch_size: 3, value: 212, <<: *table}
  - {problem: branin-currin, strategy: qhvkg, batch_size: 1, value: 420, <<: *table}
  - {problem: branin-currin, strategy: qlognparego, batch_size: 3, value: 372, <<: *table}
  - {problem: branin-currin, strategy: qlognparego, batch_size: 1, value: 149, <<: *table}
  - {problem: branin-currin, strategy: qlognehvi, batch_size: 3, value: 468, <<: *table}
  - {problem: branin-currin, strategy: qlognehvi, batch_size: 1, value: 177, <<: *table}
  - {problem: welded-beam, strategy: qhax-ucb, batch_size: 3, value: 226, <<: *table}
  - {problem: welded-beam, strategy: qhax-ucb, batch_size: 1, value: 576, <<: *table}
  - {problem: welded-beam, strategy: qhax-ei, batch_size: 3, value: 223, <<: *table}
  - {problem: welded-beam, strategy: qhax-ei, batch_size: 1, value: 585, <<: *table}
  - {problem: welded-beam, strategy: qmojes, batch_size: 3, value: 3394, <<: *table}
  - {problem: welded-beam, strategy: qmojes, batch_size: 1, value: 4947, <<: *table}
  - {problem: welded-beam, strategy: qhvkg, batch_size: 3, value: 272, <<: *table}
  - {problem: welded-beam, strategy: qhvkg, batch_size: 1, value: 708, <<: *table}
  - {problem: welded-beam, strategy: qlognparego, batch_size: 3, value: 434, <<: *table}
  - {problem: welded-beam, strategy: qlognparego, batch_size: 1, value: 233, <<: *table}
  - {problem: welded-beam, strategy: qlognehvi, batch_size: 3, value: 519, <<: *table}
  - {problem: welded-beam, strategy: qlognehvi, batch_size: 1, value: 139, <<: *table}
  - {problem: vehicle-crash, strategy: qhax-ucb, batch_size: 3, value: 242, <<: *table}
  - {problem: vehicle-crash, strategy: qhax-ucb, batch_size: 1, value: 776, <<: *table}
  - {problem: vehicle-crash, strategy: qhax-ei, batch_size: 3, value: 235, <<: *table}
  - {problem: vehicle-crash, strategy: qhax-ei, batch_size: 1, value: 675, <<: *table}
  - {problem: vehicle-crash, strategy: qmojes, batch_size: 3, value: 4112, <<: *table}
  - {problem: vehicle-crash, strategy: qmojes, batch_size: 1, value: 5860, <<: *table}
  - {problem: vehicle-crash, strategy: qhvkg, batch_size: 3, value: 340, <<: *table}
  - {problem: vehicle-crash, strategy: qhvkg, batch_size: 1, value: 792, <<: *table}
  - {problem: vehicle-crash, strategy: qlognparego, batch_size: 3, value: 354, <<: *table}
  - {problem: vehicle-crash, strategy: qlognparego, batch_size: 1, value: 353, <<: *table}
  - {problem: vehicle-crash, strategy: qlognehvi, batch_size: 3, value: 754, <<: *table}
  - {problem: vehicle-crash, strategy: qlognehvi, batch_size: 1, value: 511, <<: *table}
