"""List the benchmark instances with their optima, or check every recorded tree."""

import argparse

from . import output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help="such as 'var_*-100-*'")
    parser.add_argument("--max-nodes", type=int, metavar="N", help="leave out larger instances")
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "--check",
        action="store_true",
        help="rebuild each instance, and recompute its checksum and its tree's regret",
    )
    what.add_argument("--json", action="store_true", help="print one JSON object, with the trees")


def run(arguments: argparse.Namespace) -> int:
    from ..report.text import table_text
    from ..testbed.catalogue import catalogue, fault_of

    entries = catalogue(*arguments.patterns, max_nodes=arguments.max_nodes)
    if arguments.check:
        faults = 0
        for entry in entries:
            if fault := fault_of(entry):
                faults += 1
                print(f"{entry.name}: {fault}", flush=True)
        print(f"{len(entries)} instances checked, {faults} wrong")
        return int(faults > 0)
    if arguments.json:
        output.print_json({"instances": [e._asdict() | {"proved": e.proved} for e in entries]})
    else:
        rows = [
            (e.name, f"{e.regret:.8f}", "proved" if e.proved else f"{e.lower_bound:.8f}")
            for e in entries
        ]
        print(table_text([("instance", "least regret", "lower bound"), *rows]))
    return 0
