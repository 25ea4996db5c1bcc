"""The simulated recordings of the coverage study, each with its true information."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import permutations, product
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.special import entr

import estimators
from estimators.arrays import Floats
from estimators.simulate.markov import MarkovNetwork
from estimators.simulate.var import VarNetwork, gaussian_directed_information

Draw = Callable[[Generator, int], Any]
# Such a record often shows no sign of what it has missed.
BEYOND_REACH = ("a switch that the record may not hold", "a drift buried in noise")
LONG_RUN = 2_000_000  # rows that stand in for the truth where it has no formula


@dataclass(frozen=True)
class Process:
    draw: Draw
    truth: Callable[[int], Floats]  # at a given order; 0 for independent rows
    covariances: Callable[[int], Floats] | None = None  # of a Gaussian one, up to a given lag

    def truth_for(self, intervals: estimators.Intervals) -> Floats:
        """For the lags that the intervals have, and what they are given."""
        plain = intervals.far_to is None and not (intervals.same_step or intervals.given)
        if plain or self.covariances is None:
            return self._truth_at(intervals.near)
        return information_in(self.covariances(intervals.order), intervals)

    @cached_property
    def _truth_at(self) -> Callable[[int], Floats]:
        return cache(self.truth)


def information_in(covariances: Floats, intervals: estimators.Intervals) -> Floats:
    """Pair by pair, from the variances that each one's terms leave. Given signals come last."""

    def left(terms: list[tuple[int, int]]) -> float:
        signals, lags = np.transpose(terms)
        ahead = covariances[np.abs(lags - lags[:, None]), signals[:, None], signals]
        return np.linalg.cholesky(np.where(lags >= lags[:, None], ahead, ahead.T))[-1, -1]

    truth = np.zeros(intervals.lower.shape)
    for source, target in permutations(range(len(truth)), 2):
        own, added = intervals.lags(source, target)
        kept = [*product(intervals.given, range(intervals.near + 1)), *product([target], own)]
        both = [*kept, *product([source], added)]
        truth[source, target] = np.log(left([*kept, (target, 0)]) / left([*both, (target, 0)]))
    return truth


@dataclass(frozen=True)
class Setting:
    group: str
    name: str
    process: Process
    rows: int
    options: dict[str, Any] = field(default_factory=dict)
    independent_rows: bool = False


def chain(size: int, own: float, link: float) -> Floats:
    return own * np.eye(size) + link * np.eye(size, k=-1)


def hub(size: int, memory: float, link: float) -> Floats:
    """One slow signal drives half of the others, which form a chain."""
    coefficients = chain(size, 0.4, 0.2)
    coefficients[0, 0], coefficients[1::2, 0] = memory, link
    return coefficients


def linear(coefficients: Any, noise: Any = 0.0, shocks: Any = None) -> Process:
    """A VAR, seen through white noise with this standard deviation for each signal."""
    network = VarNetwork(coefficients, shocks)

    def draw(random: Generator, rows: int) -> Floats:
        return network.sample(rows, seed=random) + noise * random.normal(size=(rows, network.size))

    @cache
    def covariances(lags: int) -> Floats:
        result = network.autocovariances(lags)
        result[0] += np.eye(network.size) * np.square(noise)
        return result

    return Process(
        draw, lambda order: gaussian_directed_information(covariances(order)), covariances
    )


def delayed(links: dict[tuple[int, int, int], float], size: int) -> Process:
    """From the strength of each (source, target, lag)."""
    coefficients = np.zeros((max(lag for *_, lag in links), size, size))
    coefficients[0] = 0.4 * np.eye(size)
    for (source, target, lag), strength in links.items():
        coefficients[lag - 1, target, source] = strength
    return linear(coefficients)


def shocked_chain(size: int, link: float, shocks: Callable[[Generator, tuple], Floats]) -> Process:
    """A chain whose uncorrelated shocks are not Gaussian. Its best linear fits are unchanged."""

    def draw(random: Generator, rows: int) -> Floats:
        series = shocks(random, (rows + 300, size))
        for signal in range(size):
            if signal:
                series[1:, signal] += link * series[:-1, signal - 1]
            series[:, signal] = lfilter([1], [1, -0.5], series[:, signal])
        return series[300:]

    return Process(draw, VarNetwork(chain(size, 0.5, link)).directed_information)


def garch(random: Generator, shape: tuple, *, shared: bool = False) -> Floats:
    shocks = random.normal(size=shape)
    growth = 0.85 + 0.1 * (shocks[:, :1] if shared else shocks) ** 2
    variance = np.ones(growth.shape)
    for time in range(1, len(shocks)):
        variance[time] = 0.05 + growth[time - 1] * variance[time - 1]
    return shocks * np.sqrt(variance)


def markov(network: MarkovNetwork, shown: slice = slice(None), burn_in: int = 1000) -> Process:
    return Process(
        lambda random, rows: network.sample(rows, seed=random, burn_in=burn_in)[:, shown],
        lambda order: network.directed_information(order)[shown, shown],
    )


def noisy_copy(symbols: int, fidelity: float) -> Floats:
    return fidelity * np.eye(symbols) + (1 - fidelity) / symbols


def copying_pairs(pairs: int, symbols: int, fidelity: float) -> Process:
    """Independent pairs, in each of which one signal sometimes copies the other's last symbol."""
    tables = [np.full(symbols, 1 / symbols), noisy_copy(symbols, fidelity)]
    parents = [[signal - 1] if signal % 2 else [] for signal in range(2 * pairs)]
    one = MarkovNetwork([[], [0]], tables)
    return Process(
        markov(MarkovNetwork(parents, tables * pairs)).draw,
        lambda order: np.kron(np.eye(pairs), one.directed_information(order)),
    )


def spiking(rate: float, evoked: float) -> Process:
    """Four neurons, where a spike of the first sets the second's chance of firing."""
    alone = [1 - rate, rate]
    tables = [alone, [alone, [1 - evoked, evoked]], alone, alone]
    return markov(MarkovNetwork([[], [0], [], []], tables))


def hidden_switches(symbols: int, stay: float, fidelity: float, *, coupled: bool) -> Process:
    """Two noisy views of one slow chain, or of one each."""
    slow, view = noisy_copy(symbols, stay), noisy_copy(symbols, fidelity)
    network = MarkovNetwork([[0], [1], [0], [0 if coupled else 1]], [slow, slow, view, view])
    return markov(network, slice(2, None), burn_in=round(6 / (1 - stay)))


def altered(process: Process, change: Callable[[Generator, Floats], Any]) -> Process:
    return replace(process, draw=lambda random, rows: change(random, process.draw(random, rows)))


def with_gaps(process: Process, share: float) -> Process:
    return altered(process, lambda random, x: np.where(random.random(x.shape) < share, np.nan, x))


def late_start(_: Generator, data: Floats) -> Floats:
    data[: 3 * len(data) // 4, 1] = np.nan
    return data


def dependent_rows(process: Process, memory: float) -> Process:
    """Gaussian rows of the same law, of which each keeps this share of the one before."""

    def draw(random: Generator, rows: int) -> Floats:
        shocks = process.draw(random, rows)
        shocks[1:] *= np.sqrt(1 - memory**2)
        return lfilter([1], [1, -memory], shocks, axis=0)

    return Process(draw, process.truth)


def signs(correlation: float, memory: float) -> Process:
    """Of such rows. Two signs agree with the chance 1/2 + arcsin(ρ) / π."""
    agree = 0.5 + np.arcsin(correlation ** np.abs(np.subtract.outer(range(5), range(5)))) / np.pi
    information = (np.log(2) - entr(agree) - entr(1 - agree)) * (1 - np.eye(5))
    draw = dependent_rows(correlated_rows(5, correlation), memory).draw
    return Process(lambda random, rows: draw(random, rows) > 0, lambda _: information)


def in_trials(process: Process, trials: int) -> Process:
    def draw(random: Generator, rows: int) -> list[Floats]:
        return [process.draw(random, rows // trials) for _ in range(trials)]

    return replace(process, draw=draw)


def by_long_run(draw: Draw, **options: Any) -> Process:
    @cache
    def truth(order: int) -> Floats:
        data = draw(np.random.default_rng(0), LONG_RUN)
        if order:
            return estimators.directed_information(data, order=order, **options).estimate
        return estimators.mutual_information(data, **options).estimate

    return Process(draw, truth)


def counts(level: float, own: float, link: float) -> Process:
    """Poisson counts whose log rates follow a hidden VAR, which overdisperses them."""
    hidden = VarNetwork(chain(3, own, link * (1 - own)), 0.25 * (1 - own**2) * np.eye(3))
    return by_long_run(
        lambda random, rows: random.poisson(level * np.exp(hidden.sample(rows, seed=random))),
        model="poisson",
    )


def correlated_rows(size: int, correlation: float, freedom: float | None = None) -> Process:
    """Independent rows of a Gaussian chain, or of a Student one with the same correlations."""
    matrix = correlation ** np.abs(np.subtract.outer(range(size), range(size)))
    root = np.linalg.cholesky(matrix)

    def draw(random: Generator, rows: int) -> Floats:
        scale = np.sqrt(random.chisquare(freedom, (rows, 1))) if freedom else 1
        return random.normal(size=(rows, size)) @ root.T / scale

    return Process(draw, lambda _: -np.log1p(-((matrix - np.eye(size)) ** 2)) / 2)


def copied_rows(size: int, chances: Any, fidelity: float) -> Process:
    """Independent rows in which each column sometimes copies the one before it."""
    chances = np.array(chances)

    def draw(random: Generator, rows: int) -> Any:
        table = random.choice(len(chances), (rows, size), p=chances)
        for column in range(1, size):
            copied = random.random(rows) < fidelity
            table[copied, column] = table[copied, column - 1]
        return table

    kept = (fidelity ** np.abs(np.subtract.outer(range(size), range(size))))[:, :, None, None]
    joint = kept * np.diag(chances) + (1 - kept) * np.outer(chances, chances)
    information = 2 * entr(chances).sum() - entr(joint).sum(axis=(2, 3))
    return Process(draw, lambda _: information * (1 - np.eye(size)))


def settings() -> Iterator[Setting]:
    for group, options, processes, sizes in _groups():
        for (name, process), rows in product(processes.items(), sizes):
            yield Setting(group, name, process, rows, options, group.startswith("mutual"))


def _groups() -> Iterator[tuple[str, dict[str, Any], dict[str, Process], tuple[int, ...]]]:
    """Each group's name, options, processes and record lengths."""
    first = {"order": 1}
    clean = {
        "true zeros": linear(chain(6, 0.5, 0)),
        "tiny effects": linear(chain(6, 0.5, 0.03)),
        "chain": linear(chain(6, 0.5, 0.4)),
        "dense": linear(VarNetwork.random(10, seed=1).coefficients),
    }
    symbols = {
        "binary zeros": copying_pairs(3, 2, 0),
        "binary tiny": copying_pairs(3, 2, 0.04),
        "binary network": markov(MarkovNetwork.random(5, seed=1)),
        "four symbols": copying_pairs(2, 4, 0.4),
    }
    yield "clean Gaussian", first, clean, (100, 300, 2000, 20_000)
    yield "clean symbols", first, symbols, (300, 2000, 20_000)
    fifty = {"chain": linear(chain(50, 0.5, 0.3)), "binary": copying_pairs(25, 2, 0.3)}
    yield "fifty signals", first, fifty, (300, 2000)

    tails = {
        f"Student {freedom}, link {link}": shocked_chain(
            4, link, lambda random, shape, freedom=freedom: random.standard_t(freedom, shape)
        )
        for freedom, link in product((3, 5), (0, 0.3))
    }
    yield "heavy tails", first, tails, (300, 3000)
    volatile = {
        f"shared {shared}, link {link}": shocked_chain(
            4, link, lambda random, shape, shared=shared: garch(random, shape, shared=shared)
        )
        for shared, link in product((False, True), (0, 0.3))
    }
    yield "GARCH", first, volatile, (300, 2000)
    spikes = {
        f"rate {rate}, evoked {evoked}": spiking(rate, evoked)
        for rate, evoked in ((0.01, 0.01), (0.01, 0.12), (0.01, 0.3), (0.005, 0.9), (0.05, 0.001))
    }
    yield "rare spikes", first, spikes, (2000, 10_000)
    tables = {f"{q} symbols, {f}": copying_pairs(2, q, f) for q, f in product((4, 8), (0, 0.5))}
    yield "sparse tables", first, tables, (100, 400, 2000)
    yield (
        "sparse tables",
        {"order": 2},
        {f"order 2, {k}": v for k, v in tables.items()},
        (400, 3000),
    )

    both = {"Gaussian": clean["chain"], "binary": symbols["binary network"]}
    for trials in (4, 100):
        split = {f"{trials} {name}": in_trials(each, trials) for name, each in both.items()}
        yield "trials", first, split, (1200,)
    yield "gaps", {"order": 2}, {k: with_gaps(v, 0.03) for k, v in both.items()}, (500, 3000)
    scattered = {
        f"{name}, {share:.0%} missing": with_gaps(each, share)
        for (name, each), share in product((both | {"dense": clean["dense"]}).items(), (0.1, 0.3))
    }
    scattered["35 signals, 10% missing"] = with_gaps(linear(chain(35, 0.5, 0.3)), 0.1)
    scattered["slow, 10% missing"] = with_gaps(linear([[0.99, 0], [0.3, 0.5]], 1), 0.1)
    scattered["a late start"] = altered(clean["chain"], late_start)
    yield "scattered gaps", first, scattered, (500, 3000)
    deeper = {
        "lag 3": linear([chain(4, 0.4, 0), np.zeros((4, 4)), chain(4, 0, 0.3)]),
        "faint lag 2": linear([chain(4, 0.4, 0.2), chain(4, 0.08, 0.08)]),
        "noisy": linear(chain(4, 0.8, 0.2), 1.0),
        "hidden switches": hidden_switches(2, 0.9, 0.7, coupled=True),
    }
    yield "chosen order", {}, both | deeper, (300, 3000)

    warped = {name: altered(clean[name], lambda _, x: np.exp(x)) for name in ("chain", "dense")}
    yield "copula", first | {"model": "copula"}, warped, (300, 3000)
    binned = {
        f"link {link}": by_long_run(linear(chain(3, 0.5, link)).draw, model="quantile")
        for link in (0, 0.5)
    }
    yield "quantile bins", first | {"model": "quantile"}, binned, (300, 3000)
    rates = {
        f"level {level}, memory {own}, link {link}": counts(level, own, link)
        for level, own, link in (
            (0.1, 0.5, 1),
            (2, 0.5, 0),
            (2, 0.5, 1),
            (30, 0.5, 1),
            (5, 0.99, 1),
        )
    }
    yield "Poisson", first | {"model": "poisson"}, rates, (300, 2000)

    yield from _slow_groups()
    yield from _question_groups()

    gaussian_rows = {f"correlation {r}": correlated_rows(6, r) for r in (0, 0.05, 0.6, 0.99)}
    gaussian_rows |= {"Student 5": correlated_rows(6, 0.5, 5), "fifty": correlated_rows(50, 0.5)}
    yield "mutual, Gaussian", {}, gaussian_rows, (100, 2000)
    dependent = {
        f"correlation {r}, memory {memory}": dependent_rows(correlated_rows(5, r), memory)
        for r, memory in product((0, 0.6), (0.3, 0.8, 0.95, 0.99))
    }
    dependent |= {f"signs, {r}, memory {m}": signs(r, m) for r, m in product((0, 0.6), (0.8, 0.95))}
    yield "mutual, dependent rows", {}, dependent, (300, 1000, 5000)
    gappy = {"Gaussian": correlated_rows(6, 0.6), "symbols": copied_rows(6, [0.25] * 4, 0.5)}
    yield (
        "mutual, scattered gaps",
        {},
        {k: with_gaps(v, 0.15) for k, v in gappy.items()},
        (300, 2000),
    )
    symbol_rows = {
        f"{len(chances)} symbols, {fidelity}": copied_rows(6, chances, fidelity)
        for chances, fidelity in product(([0.5] * 2, [0.25] * 4, [0.1] * 10), (0, 0.1, 0.7))
    }
    yield (
        "mutual, symbols",
        {},
        symbol_rows | {"fifty": copied_rows(50, [0.5] * 2, 0.6)},
        (100, 2000),
    )
    rare_rows = {
        f"{fidelity}": copied_rows(6, [0.99, 0.01], fidelity) for fidelity in (0, 0.1, 0.5)
    }
    yield "mutual, rare symbols", {}, rare_rows, (1500, 10_000)


def _slow_groups() -> Iterator[tuple[str, dict[str, Any], dict[str, Process], tuple[int, ...]]]:
    first, sizes, memories = {"order": 1}, (200, 1000, 5000), (0.95, 0.99, 0.999)
    apart = {
        f"ρ {rho}, noise {noise}": linear(chain(3, rho, 0), noise)
        for rho, noise in product(memories, (0, 3))
    }
    yield "slow, independent", first, apart, sizes
    coupled = {
        f"ρ {rho}, target {own or rho}, link {link}, noise {noise}": linear(
            [[rho, 0], [link, own or rho]], noise
        )
        for rho, (own, link), noise in product(
            memories, ((0.01, 0.03), (0.5, 0.3), (None, 0.02)), (0, 1, 5)
        )
    }
    yield "slow, coupled", first, coupled, sizes
    harder = {
        "ρ 0.9999": linear([[0.9999, 0], [0.1, 0.5]], 2),
        "each drives the other": linear([[0.9, 0.098], [0.098, 0.9]], 2),
        "fast source": linear([[0.3, 0], [0.8, 0.998]], (0, 3)),
        "long chain": linear(chain(5, 0.98, 0.05), 2),
        "oscillating": linear([[[1.6, 0], [0.05, 0.5]], [[-0.99, 0], [0, 0]]], 2),
    }
    yield "slow, coupled", first, harder, sizes
    buried = {"noise as large as the signal": linear([[0.998, 0], [0.5, 0.5]], 16)}
    yield "slow, coupled", first, buried, sizes[1:]
    hubs = {
        f"ρ {rho}, link {link}, noise {noise}": linear(hub(8, rho, link), noise)
        for rho, (link, noise) in product((0.98, 0.995, 0.999), ((0.05, 0), (0.3, 0), (0.1, 2)))
    }
    yield "slow hub", first, hubs, (300, 1000, 5000)
    yield "slow, chosen order", {}, harder, sizes[:2]
    yield "slow, chosen order", {}, buried, sizes[1:2]
    for name, is_coupled in (("independent", False), ("coupled", True)):
        switches = {
            f"{q} symbols, stay {stay}, {fidelity}": hidden_switches(
                q, stay, fidelity, coupled=is_coupled
            )
            for q, stay, fidelity in product((2, 3), (0.97, 0.99), (0.4, 0.9))
        }
        yield f"slow symbols, {name}", first, switches, (1000, 5000)
    unseen = {
        f"stay {stay}": hidden_switches(2, stay, 0.9, coupled=True) for stay in (0.995, 0.999)
    }
    yield BEYOND_REACH[0], first, unseen, (1000,)
    yield BEYOND_REACH[1], first, buried, sizes[:1]


def _question_groups() -> Iterator[tuple[str, dict[str, Any], dict[str, Process], tuple[int, ...]]]:
    first, sizes, alike = {"order": 1}, (500, 3000), (np.eye(5) + 1) / 2
    plain = {"zeros": linear(chain(5, 0.5, 0)), "chain": linear(chain(5, 0.5, 0.3))}
    moving = plain | {
        "dense, shared shocks": linear(VarNetwork.random(5, seed=2).coefficients, shocks=alike),
        "faint, shared shocks": linear(chain(5, 0.5, 0.05), shocks=0.95 * np.eye(5) + 0.05),
        "slow, shared shocks": linear(chain(5, 0.97, 0.02), 0.5, alike),
    }
    moving["gaps"] = with_gaps(moving["dense, shared shocks"], 0.1)
    moving["trials"] = in_trials(moving["dense, shared shocks"], 20)
    yield "same step", first | {"same_step": True}, moving, sizes
    yield (
        "same step",
        {"same_step": True},
        {f"chosen order, {k}": v for k, v in plain.items()},
        sizes,
    )
    yield "given", {"order": 2, "given": [4]}, moving, sizes
    yield (
        "given",
        first | {"given": [4], "same_step": True},
        {f"same step, {k}": v for k, v in moving.items()},
        sizes[:1],
    )
    for model, change in (("copula", np.exp), ("discrete", np.sign), ("poisson", None)):

        def draw(random: Generator, rows: int, change: Any = change) -> Floats:
            data = VarNetwork(chain(3, 0.4, 0.3), alike[:3, :3]).sample(rows, seed=random)
            return change(data) if change else random.poisson(np.exp(data / 2))

        for group, options in (("same step", {"same_step": True}), ("given", {"given": [2]})):
            options |= {"model": model}
            yield f"{group}, {model}", first | options, {model: by_long_run(draw, **options)}, sizes

    def plus(shape: Callable[[Floats], Floats]) -> Callable[[Generator, Floats], Floats]:
        return lambda _, data: data + shape(np.arange(len(data)))[:, None] * np.linspace(1, 2, 5)

    gappy = plain | {"gaps": with_gaps(plain["chain"], 0.1)}
    for group, options, shape in (
        ("season", {"season": 24}, lambda time: 2.0 * (time % 24 < 6)),
        ("season", {"season": 91.3}, lambda time: np.exp(np.sin(2 * np.pi * time / 91.3))),
        (
            "detrend",
            {"detrend": True},
            lambda time: np.sin(5 * time / time[-1]) + 4 * time / time[-1],
        ),
        ("season and detrend", {"season": 7, "detrend": True}, lambda time: time % 7 + time / 200),
    ):
        shifted = {f"{options}, {k}": altered(v, plus(shape)) for k, v in gappy.items()}
        yield group, first | options, shifted, sizes

    def unlinked(model: str, shape: Callable[[Floats], Floats]) -> Process:
        def draw(random: Generator, rows: int) -> Floats:
            level = np.tile(shape(np.arange(rows))[:, None], 4)
            return random.poisson(np.exp(level)) if model == "poisson" else random.normal(level) > 0

        return Process(draw, lambda _: np.zeros((4, 4)))

    for model in ("discrete", "poisson"):
        for option, value, shape in (
            ("season", 50.5, lambda time: np.sin(2 * np.pi * time / 50.5)),
            ("detrend", True, lambda time: np.cos(4 * time / time[-1])),
        ):
            options = first | {"model": model, option: value}
            yield (
                f"season or detrend, {model}",
                options,
                {option: unlinked(model, shape)},
                (1000, 5000),
            )

    delays = {
        "2, 6, 15, 31": delayed(
            {(0, 1, 2): 0.4, (1, 2, 6): 0.4, (1, 3, 15): 0.4, (0, 4, 31): 0.4}, 5
        ),
        "barely shown": delayed({(0, 1, 12): 0.11, (2, 3, 20): 0.13}, 4),
        "own cycle": delayed({(0, 0, 24): 0.4, (0, 1, 20): 0.3}, 3),
    }
    yield "long delays", {}, delays, (2000, 6000)
