description: Our ablation of qHAX-UCB under the paper's protocol. The paper (arXiv 2609.31940) has none.
strategies:
  - qhax-ucb
  - {use: qhax-ucb, sweep: {rank_by: [bound, sample]}}
  - {use: qhax-ucb, polish: true}
  - {use: qhax-ucb, rerank: false}
  - {use: qhax-ucb, offset_units: raw}
baseline: qhax-ucb
problems: [zdt2, zdt4, zdt6, dtlz1, dtlz2, dtlz3, branin-currin, welded-beam, vehicle-crash]
batch_sizes: [3]
seeds: 20
initial: 30
budget: 105
noise: 0.01
