"""Checks of options at the boundary, so that every call words the same fault the same way."""

import numbers


def whole_number(name: str, value: object, least: int = 0, most: int | None = None) -> int:
    """`value` as a plain int. `True` and `2.0` are refused, as likely slips.

    >>> whole_number("threads", 0, least=1)
    Traceback (most recent call last):
    ValueError: threads must be a whole number, 1 or more, not 0
    """
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if least <= number and (most is None or number <= most):
            return number
    span = f", {least} or more" if most is None else f" from {least} to {most:,}"
    raise ValueError(f"{name} must be a whole number{span}, not {value!r}")
