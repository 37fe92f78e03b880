description: The whole grid of the qHAX and MO-Hedge paper (arXiv 2609.31940), on the fast engine.
strategies: [qhax-ucb, qhax-ei, mo-hedge-1, mo-hedge-2, qlognparego, qlognehvi, qhvkg, qmojes, random]
baseline: qhax-ucb
problems: [zdt2, zdt4, zdt6, dtlz1, dtlz2, dtlz3, branin-currin, welded-beam, vehicle-crash]
batch_sizes: [3, 1]
seeds: 20
initial: 30
budget: 105
noise: 0.01
