"""The set LP, for when cuts leave a wide gap.

By Edmonds' duality the rival's cost is the largest `Σ y_S` over node sets S without the root, such
that the sets which an arc enters sum to at most its cost. Any way to attach a block of nodes B from
B and some outside tails N enters every set that meets B and misses N. So

    Σ {y_S : S meets B and misses N}  ≤  β₀ + β·x

is valid if, whichever arcs x has into B, the right side pays for the cheapest such attachment.
"""
