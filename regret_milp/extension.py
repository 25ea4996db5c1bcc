"""Side constraints that bring variables of their own."""

import contextlib
from dataclasses import dataclass, field, replace

import numpy as np

from .arrays import Floats, Ints, Mask
from .highs.mip import MipSolver
from .linear import LinearRows, Program, joined, stacked
from .run import Run, Stopped


@dataclass(frozen=True)
class Extension:
    """A tree is allowed if some values of the columns of `own` satisfy its rows.

    `on_arcs` holds the same rows' terms in the tree's arcs.
    """

    own: Program
    on_arcs: LinearRows
    run: Run
    known: dict[bytes, Floats | None] = field(default_factory=dict)

    def renumbered(self, origin: Ints) -> "Extension":
        return replace(self, on_arcs=self.on_arcs.renumbered(origin))

    def completion(self, chosen: Mask) -> Floats | None:
        """Values that go with this tree. None if there are none, or if the run must stop."""
        terms, rows = self.on_arcs.entries, self.own.rows
        given = self.on_arcs.sums(terms.value * chosen[terms.across])
        key = given.tobytes()
        if key not in self.known:
            rest = rows._replace(lower=rows.lower - given, upper=rows.upper - given)
            with contextlib.suppress(Stopped), MipSolver(self.run) as solver:
                no_cost = np.zeros(len(self.own.lower))
                *_, last = solver.minimise(self.own._replace(rows=rest), no_cost)
                self.known[key] = last.values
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
            stacked([program.rows, rows]),
        )
