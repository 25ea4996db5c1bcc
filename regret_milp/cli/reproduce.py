"""Run the simulation in Section V of Quinn et al., and add the exact tree."""

import argparse

from . import options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=int, default=1, metavar="K", help="draws the network and its data (1)"
    )
    parser.add_argument(
        "--interval",
        choices=["region", "default"],
        default="region",
        help="the paper's region sampling (the default here), or the intervals that fit uses",
    )
    parser.add_argument("--plot", metavar="FILE", help="draw the six trees: .png, .pdf or .svg")
    options.add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..experiments.section_five import section_five
    from ..report.writing import check_plot

    if arguments.plot:
        options.check_output(arguments.plot, inputs=[])
        check_plot(arguments.plot)
    result = section_five(seed=arguments.seed, interval=arguments.interval)
    with output.keeping([lambda: result.plot().savefig(arguments.plot)] if arguments.plot else []):
        if arguments.json:
            output.print_json(result.to_dict())
        else:
            print(result)
