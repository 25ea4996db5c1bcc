"""Side constraints that bring variables of their own."""

import contextlib
import hashlib
from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats, Ints, Mask
from .linear import LinearRows, Program, joined, stacked
from .programs.completion import completed
from .programs.conditioning import trusted
from .programs.propagation import Coefficients, coefficients_of
from .run import Run, Stopped


@dataclass(frozen=True)
class Extension:
    """A tree is allowed if some values of the columns of `own` satisfy its rows.

    `on_arcs` holds the same rows' terms in the tree's arcs. If the objective has an added cost,
    the last column is at least that cost, by the last row, and a unit of it counts as `weight`.
    """

    own: Program
    on_arcs: LinearRows
    run: Run
    matrix: Coefficients
    known: dict[bytes, Floats | None]
    weight: float = 0.0

    @classmethod
    def of(cls, program: Program, arcs: int, run: Run) -> "Extension":
        """From a program whose first columns are the `arcs`."""
        rows = program.rows
        is_own = rows.entries.across >= arcs
        terms = rows.entries._replace(across=rows.entries.across - arcs).where(is_own)
        domains = program.lower[arcs:], program.upper[arcs:], program.integer[arcs:]
        own = Program(*domains, rows._replace(entries=terms))
        return cls(own, rows.where(~is_own), run, coefficients_of(own), {})

    @property
    def cost(self) -> Floats:
        cost = np.zeros(len(self.own.lower))
        cost[-1:] = self.weight
        return cost

    def arc_costs(self, arcs: int) -> Floats:
        """The part of the added cost that is linear in the arcs."""
        _, arc, value = self.on_arcs.entries.where(
            self.on_arcs.entries.line == len(self.on_arcs.lower) - 1
        )
        return np.bincount(arc, self.weight * value, arcs).astype(float)

    def added_cost(self, chosen: Mask) -> float:
        values = self.completion(chosen) if self.weight else None
        return 0.0 if values is None else self.weight * float(values[-1])

    def renumbered(self, origin: Ints) -> "Extension":
        return replace(self, on_arcs=self.on_arcs.renumbered(origin))

    def completion(self, chosen: Mask) -> Floats | None:
        """Values that go with this tree. None if there are none, or if the run must stop."""
        terms = self.on_arcs.entries
        given = self.on_arcs.sums(terms.value * chosen[terms.across])
        key = hashlib.blake2b(given.tobytes()).digest()
        if key not in self.known:
            rest = self.own._replace(rows=self.own.rows.less(given))
            with contextlib.suppress(Stopped):
                self.known[key] = completed(rest, self.matrix, np.sign(self.cost), self.run)
        return self.known.get(key)

    def added_to(self, program: Program) -> Program:
        """For a program whose first columns are the arcs. The new columns come last."""
        own, terms = self.own, self.own.rows.entries
        terms = terms._replace(across=terms.across + len(program.lower))
        rows = own.rows._replace(entries=joined(terms, self.on_arcs.entries))
        return Program(
            np.append(program.lower, own.lower),
            np.append(program.upper, own.upper),
            np.append(program.integer, own.integer),
            stacked([program.rows, rows.selected(trusted(rows))]),
        )
