"""Write a benchmark instance as node-link JSON."""

import argparse
import json
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "family",
        metavar="FAMILY",
        help="a family such as uniform or var_tree; or, with no NODES, a name such as "
        "plane15-50-1, or a pattern such as 'var_*' for those in the catalogue",
    )
    parser.add_argument("nodes", metavar="NODES", type=int, nargs="?", help="how many nodes")
    parser.add_argument("--seed", type=int, metavar="K", help="default: 1")
    parser.add_argument(
        "-o",
        "--output",
        metavar="PATH",
        help="a file, or a folder for a pattern; default: standard output",
    )


def run(arguments: argparse.Namespace) -> None:
    from ..files.instances import write_instance
    from ..files.node_link import to_node_link
    from ..testbed.catalogue import catalogue, is_name, load_instance
    from ..testbed.families import FAMILIES, generate

    family, output = arguments.family, arguments.output
    if arguments.nodes is None and (family in FAMILIES or arguments.seed is not None):
        raise ValueError(f"give the number of nodes, as in: generate {family} 50")
    if arguments.nodes is None and not is_name(family):
        names = [entry.name for entry in catalogue(family)]
        if output is None:
            raise ValueError(f"a pattern needs a folder for its {len(names)} files; add --output")
        Path(output).mkdir(parents=True, exist_ok=True)
        for name in names:
            write_instance(load_instance(name), Path(output, f"{name}.json"))
        return

    nodes, seed = arguments.nodes, 1 if arguments.seed is None else arguments.seed
    instance = load_instance(family) if nodes is None else generate(family, nodes, seed)
    if output is None:
        print(json.dumps(to_node_link(instance)))
    else:
        in_folder = Path(output, f"{instance.name}.json")
        write_instance(instance, in_folder if Path(output).is_dir() else output)
