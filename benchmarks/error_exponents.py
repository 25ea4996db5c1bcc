"""The binary star's exact and approximate rates, its simulated errors, and the time of K_P.

python benchmarks/error_exponents.py [--figure docs/error-exponents.png]
"""

import argparse
import itertools
import time

import numpy as np
from scipy.special import entr

from estimators import DiscreteTree, error_exponent


def star(gamma):
    """Four binary variables, with P(x₁ = 0) = 1/3 and P(x_i = 0 | x₁) = ½ ± γ."""
    leaf = [[0.5 + gamma, 0.5 - gamma], [0.5 - gamma, 0.5 + gamma]]
    return DiscreteTree([-1, 0, 0, 0], [[1 / 3, 2 / 3], leaf, leaf, leaf])


def star_error_probability(gamma, rows, samples, generator):
    """How often some pair of leaves is as informative as an edge on its path."""
    joint, wrong, at_once = star(gamma).joint(), 0, min(samples, 20_000)
    for _ in range(samples // at_once):
        counts = generator.multinomial(rows, joint.ravel(), at_once).T.copy()
        tables = counts.reshape(*joint.shape, at_once) / rows
        information = {}
        for pair in itertools.combinations(range(4), 2):
            table = np.einsum(tables, range(5), [*pair, 4])
            margins = entr(table.sum(axis=0)) + entr(table.sum(axis=1))
            information[pair] = margins.sum(axis=0) - entr(table).sum(axis=(0, 1))
        crossed = [
            information[one, other]
            >= np.minimum(information[0, one], information[0, other]) - 1e-12
            for one, other in itertools.combinations((1, 2, 3), 2)
        ]
        wrong += np.any(crossed, axis=0).sum()
    return wrong / samples


def draw(path, rows, probabilities):
    import matplotlib.pyplot as plt

    figure, (rates, errors) = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    gammas = np.linspace(0.005, 0.495, 99)
    exponents = [error_exponent(star(gamma)) for gamma in gammas]
    rates.plot(gammas, [found.rate for found in exponents], label="exact")
    rates.plot(gammas, [found.approximation for found in exponents], "--", label="Euclidean")
    rates.set(xlabel="γ", ylabel="rate (nats a row)", title="The binary star's error exponent")
    errors.semilogy(rows, np.exp(-error_exponent(star(0.2)).rate * rows), label="exp(−n K)")
    errors.semilogy(rows, probabilities, "o", label="simulated")
    errors.set(xlabel="rows, n", ylabel="chance of a wrong tree", title="Errors at γ = 0.2")
    rates.legend()
    errors.legend()
    figure.savefig(path, dpi=110)


def timed_trees(size):
    def chain(flip):
        table = [[1 - flip, flip], [flip, 1 - flip]]
        return DiscreteTree(range(-1, size - 1), [[0.5, 0.5]] + [table] * (size - 1))

    yield "random tree", DiscreteTree.random(size, seed=0)
    yield "chain, 10% flips", chain(0.1)
    yield "chain, 40% flips", chain(0.4)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figure", help="needs the extra 'plot'")
    parser.add_argument("--samples", type=int, default=1_000_000)
    arguments = parser.parse_args()
    print("| γ | K_P | Euclidean |\n|---|---|---|")
    for gamma in (0.01, 0.1, 0.2, 0.4):
        found = error_exponent(star(gamma).joint())
        print(f"| {gamma} | {found.rate:.7g} | {found.approximation:.7g} |")

    generator, rows = np.random.default_rng(0), np.array([25, 50, 100, 200, 300, 400])
    chances = [star_error_probability(0.2, n, arguments.samples, generator) for n in rows]
    slopes = [np.nan, *(-np.diff(np.log(chances)) / np.diff(rows))]
    print("\n| rows | chance of a wrong tree | slope from the row above |\n|---|---|---|")
    for n, chance, slope in zip(rows, chances, slopes, strict=True):
        print(f"| {n} | {chance:.3g} | {slope:.4f} |")

    print("\n| 100 binary variables | CPU seconds |\n|---|---|")
    for name, tree in timed_trees(100):
        start = time.process_time()
        error_exponent(tree)
        print(f"| {name} | {time.process_time() - start:.2f} |")
    if arguments.figure:
        draw(arguments.figure, rows, chances)


if __name__ == "__main__":
    main()
