"""An operations researcher's example: an instance, side constraints, and a comparison.

Run `python examples/constrained_network.py`. It needs matplotlib, and writes cables.json and
cables.png to the current folder.
"""

import dataclasses

import networkx as nx
import numpy as np
import pyomo.environ as pyo

import regret_milp as rm


def wind_farm(turbines: int, seed: int) -> rm.Instance:
    """Cables from a substation to its turbines. The seabed may add up to 80% to each one's cost."""
    rng = np.random.default_rng(seed)
    places = {f"T{k + 1}": rng.uniform(-5, 5, 2) for k in range(turbines)}
    places["substation"] = np.zeros(2)
    graph = nx.complete_graph(places)
    for one, other, cost in graph.edges(data=True):
        length = np.linalg.norm(places[one] - places[other])
        cost.update(lower=round(100 * length), upper=round(100 * length * rng.uniform(1, 1.8)))
    return rm.Instance.from_networkx(graph, sense="min", root="substation")


def optimistic(instance: rm.Instance) -> rm.Solution:
    """A method of our own: plan for the lowest costs."""
    return rm.solve(dataclasses.replace(instance, upper=instance.lower), "midpoint")


def main() -> None:
    print("== The most robust layout\n")
    farm = wind_farm(turbines=14, seed=3)
    free = rm.solve(farm)
    print(free.explain())

    print("\n== A turbine takes two cables, and the substation four\n")
    sockets = {node: 4 if node == "substation" else 2 for node in farm.labels}
    limited = rm.solve(farm, constraints=rm.Constraints(max_degree=sockets))
    print(limited)
    print(f"\nThe limit adds {limited.regret - free.regret:g} to the regret.")
    limited.save("cables.json")
    limited.plot("cables.png", kind="rival")

    print(
        "\n== Any other rule goes into the Pyomo model: no more than 5 of the open cables above\n"
    )
    doubtful = [edge for edge in free.edges if free.certainty[edge] == "open"]
    model = rm.build_model(farm)
    model.few_doubtful = pyo.Constraint(expr=sum(model.x[edge] for edge in doubtful) <= 5)
    cautious = rm.solve(model)
    kept = len(set(cautious.edges) & set(doubtful))
    print(f"It keeps {kept} of {len(doubtful)}, with a regret of {cautious.regret:g}.")

    print("\n== Our own method against the published ones, on five larger farms\n")
    farms = {f"farm {seed}": wind_farm(turbines=25, seed=seed) for seed in range(5)}
    methods = [optimistic, "midpoint", "local-search", "branch-and-cut"]
    print(rm.compare(farms, methods, time_limit=10, workers=0))


if __name__ == "__main__":
    main()
