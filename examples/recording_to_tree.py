"""A scientist's example: from a recording to the tree of who drives whom.

Run `python examples/recording_to_tree.py`. It needs matplotlib, and writes river.csv,
river-fit.json and river.png to the current folder.
"""

import numpy as np
import pandas as pd

import regret_milp as rm
from estimators import VarNetwork

# Seven gauges on a river delta are simulated, so that the answer can be held against the truth.
gauges = ["spring", "gorge", "weir", "north arm", "south arm", "marsh", "harbour"]
couplings = {
    ("spring", "gorge"): 0.5,
    ("gorge", "weir"): 0.45,
    ("weir", "north arm"): 0.4,
    ("weir", "south arm"): 0.3,
    ("north arm", "marsh"): 0.15,
    ("south arm", "harbour"): 0.35,
}
coefficients = 0.4 * np.eye(len(gauges))
for (source, target), strength in couplings.items():
    coefficients[gauges.index(target), gauges.index(source)] = strength
river = VarNetwork(coefficients)
pd.DataFrame(river.sample(20_000, seed=1), columns=gauges).to_csv("river.csv", index=False)

# A recording has a column for each signal and a row for each time. Your own file would go here.
recording = pd.read_csv("river.csv")

print("== The first 40 rows: there is a tree, but no reason to believe it\n")
print(rm.fit(recording[:40], order=1).explain().splitlines()[0])

print("\n== The first 1,000 rows: most arcs are well supported, and the loss is bounded\n")
pilot = rm.fit(recording[:1000], order=1)
print(pilot)
pilot.plot("river.png")

print("\n== All 20,000 rows\n")
fit = rm.fit("river.csv", order=1)
print(fit.to_frame()[["source", "target", "lower", "estimate", "upper", "support"]])
print("\nThe tree is the simulated one:", set(fit.solution.edges) == set(couplings))

# With 95% confidence, no tree carries more than the loss bound of further information.
truth = river.directed_information(order=1)
known = rm.Instance.from_matrices(truth, truth, sense="max", labels=gauges)
loss = rm.max_regret(known, pilot.solution.edges).regret
print(f"From 1,000 rows the tree lost {loss:.4f} nats, of at most {pilot.loss_bound:.4f}.")

# The file holds the intervals too, so anyone can run `regret-milp verify river-fit.json`.
fit.save("river-fit.json")
