"""What a comparison is run on, and of what: instances and methods under distinct names."""

import dataclasses
import hashlib
import inspect
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import cloudpickle

from ..instance import Instance
from ..methods import DEFAULT_METHOD, method_names, named_method
from ..reductions.canonical import canonical_graph
from ..testbed.catalogue import Entry, catalogue, is_name, load_instance
from .job import accepted_by

InstanceSource = Instance | Entry | str | os.PathLike[str]
Contender = str | Callable[..., Any]  # the name of one of our methods, or a user's function
Loader = Callable[[], Instance]


def named_instances(
    sources: InstanceSource | Iterable[InstanceSource] | Mapping[str, Instance],
) -> dict[str, Loader]:
    """Files are read now, so that a bad one stops the sweep before it starts; recipes can wait."""
    if isinstance(sources, Instance | Entry | str | os.PathLike):
        sources = [sources]
    loaders: dict[str, Loader] = {}

    def add(name: str, instance: Instance) -> None:
        try:
            canonical_graph(instance)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
        if name in loaders:
            name = f"{name} ({len(loaders) + 1})"
        loaders[name] = partial(dataclasses.replace, instance, name=name)

    if isinstance(sources, Mapping):
        sources = [dataclasses.replace(sources[name], name=str(name)) for name in sources]
    for position, source in enumerate(sources, 1):
        source = source.name if isinstance(source, Entry) else source
        if isinstance(source, Instance):
            add(source.name or f"instance {position}", source)
        elif not isinstance(source, str | os.PathLike):
            raise ValueError(f"{source!r:.60} is not an Instance, a file or a catalogue name")
        elif is_file(source):
            from ..files.instances import read_instance

            add(os.fspath(source), read_instance(source))
        else:
            for name in names_matching(str(source)):
                loaders.setdefault(name, partial(load_instance, name))
    if not loaders:
        raise ValueError("there are no instances to compare on")
    return loaders


def is_file(source: str | os.PathLike[str]) -> bool:
    """No name or pattern of the catalogue has a dot or a slash."""
    return not isinstance(source, str) or os.path.isfile(source) or bool(set(source) & set("./\\"))


def names_matching(pattern: str) -> list[str]:
    return [pattern] if is_name(pattern) else [entry.name for entry in catalogue(pattern)]


def named_methods(
    methods: Contender | Iterable[Contender] | Mapping[str, Contender] | None, *, pickled: bool
) -> dict[str, Contender]:
    if methods is None:
        methods = [DEFAULT_METHOD, *method_names(exact=False)]
    elif isinstance(methods, str) or callable(methods):
        methods = [methods]
    if isinstance(methods, Mapping):
        pairs = [(str(name), method) for name, method in methods.items()]
    else:
        pairs = [(_name(method), method) for method in methods]
    if not pairs:
        raise ValueError("there are no methods to compare")
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"two methods are called {name!r}; in Python, name them in a dict")
    for name, method in pairs:
        if callable(method):
            _check_callable(name, method, pickled)
        else:
            named_method(method)
    return dict(pairs)


def instance_digest(instance: Instance) -> str:
    kind = (instance.sense, instance.directed, len(instance.labels))
    root = None if instance.root is None else instance.node_number(instance.root)
    digest = hashlib.sha256(repr((*kind, root)).encode())
    for column in (instance.source, instance.target, instance.lower, instance.upper):
        digest.update(column.tobytes())
    return digest.hexdigest()


def method_version(method: Contender) -> str:
    """Changes when a user edits the method, so that a journal's old results are not reused."""
    if isinstance(method, str):
        return method
    if isinstance(method, partial):
        return method_version(method.func) + _settings([*method.args, *method.keywords.values()])
    function = inspect.unwrap(method)
    if not inspect.isroutine(function):
        settings, function = _settings(getattr(function, "__dict__", {}).values()), type(function)
    else:
        cells = getattr(function, "__closure__", None) or ()
        defaults = getattr(function, "__defaults__", None) or ()
        settings = _settings([*defaults, *(cell.cell_contents for cell in cells)])
    try:
        return inspect.getsource(function) + settings
    except (OSError, TypeError):  # typed at a prompt, or not written in Python
        return settings


def _settings(values: Iterable[object]) -> str:
    """Other values may print as an address, which would differ in every process."""
    return repr([value for value in values if isinstance(value, int | float | str)])


def _name(method: Any) -> str:
    unnamed = method if isinstance(method, str) else type(method).__name__
    return getattr(getattr(method, "func", method), "__name__", unnamed)


def _check_callable(name: str, method: Callable[..., Any], pickled: bool) -> None:
    options = accepted_by(method, dict.fromkeys(["seed", "time_limit", "threads", "report"]))
    try:
        inspect.signature(method).bind(None, **options)
    except TypeError as error:
        raise ValueError(f"{name!r} cannot be called with an instance: {error}") from None
    if pickled:
        try:
            cloudpickle.dumps(method)
        except Exception as error:
            fault = f"{name!r} cannot be sent to a worker ({error})"
            raise ValueError(f"{fault}; use workers=0") from None
