"""A river's course from its gauges' daily flows, drawn on its map.

Run `python examples/river_on_a_map.py`. It needs matplotlib, and writes gauges.csv, flows.csv and
river-map.png to the current folder. The river is simulated, so that the answer can be checked.
"""

import numpy as np
import pandas as pd

import regret_milp as rm

# Each gauge's place, the gauge above it, and the days that water takes from there.
GAUGES = pd.DataFrame(
    [
        ("spring", 10.05, 47.55, None, 0),
        ("gorge", 10.55, 47.80, "spring", 0),
        ("lake", 11.05, 47.70, "gorge", 3),
        ("weir", 11.45, 48.00, "lake", 0),
        ("north arm", 11.85, 48.40, "weir", 1),
        ("south arm", 12.05, 47.85, "weir", 0),
        ("marsh", 12.55, 48.55, "north arm", 12),
        ("harbour", 12.70, 48.05, "south arm", 0),
    ],
    columns=["name", "lon", "lat", "above", "days"],
).set_index("name")
DAYS = pd.date_range("2005-01-01", "2024-12-31", name="date")

# Rain falls on all gauges alike, and the snow melts every spring.
random = np.random.default_rng(0)
rain = random.gamma(0.5, 2, len(DAYS))
melt = 6 * np.sin(2 * np.pi * np.arange(len(DAYS)) / 365.25)
flows = pd.DataFrame(index=DAYS)
own = {}  # the water that neither of those explains
for name, _, _, above, days in GAUGES.itertuples():
    inflow = pd.Series(random.normal(size=len(DAYS)))
    if above in own:
        inflow += 0.7 * own[above].shift(days, fill_value=0)
    own[name] = 1.6 * inflow.ewm(alpha=0.5).mean()
    flows[name] = 30 + own[name].to_numpy() + random.uniform(0.5, 1.5) * (rain + melt)
flows.assign(rain=rain).round(2).to_csv("flows.csv")
GAUGES[["lon", "lat"]].to_csv("gauges.csv")
river = {(above, name) for name, above in GAUGES.above.dropna().items()}

print("== The default asks only about earlier days, and knows nothing of rain or melt\n")
plain = rm.fit("flows.csv", drop="rain")
print(*plain.notices, sep="\n")
print(f"\nIt finds {len(river & set(plain.solution.edges))} of the river's {len(river)} links.")

print("\n== Much of the water arrives within the day, so ask about that, given rain and season\n")
fit = rm.fit("flows.csv", same_step=True, given="rain", season=365.25)
print(fit)
print("\nThe tree is the river:", set(fit.solution.edges) == river)
fit.plot("river-map.png", kind="tree", pos="gauges.csv")

# The same from a shell:
#   regret-milp fit flows.csv --same-step --given rain --season 365.25 \
#       --plot river-map.png --plot-kind tree --positions gauges.csv
