"""Small made-up inputs that come with the package."""

from pathlib import Path

EXAMPLES = ("cortex.csv", "roads.json", "cables.csv")


def example_path(name: str) -> Path:
    """The simulated recording "cortex.csv", or the instance "roads.json" or "cables.csv"."""
    if name not in EXAMPLES:
        raise ValueError(f"there is no example {name!r}; choose from {', '.join(EXAMPLES)}")
    return Path(__file__).with_name(name)
