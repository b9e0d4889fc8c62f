"""Passes the library's notes and warnings on, with Python's names for its options."""

import inspect
import logging
import re
import warnings

_RENAMED = {
    "class": "class_name",
    "clusters": "n_clusters",
    "distances": 'metric="precomputed"',
    "force": "force=True",
    "regions": "n_regions",
    "resume": "resuming",
    "seed": "random_state",
    "skip-bad-rows": "skip_bad_rows=True",
    "threads": "n_jobs",
    "time": "times",
    "weight": "sample_weight",
}
_REPHRASED = {
    r"pass --sort-by-time|`shoal stream --sort-by-time`.*": "sort the rows by time",
    r"with --sort-by-time": "with the rows sorted by time",
    r"pass --skip-bad-rows": "set the parameter --skip-bad-rows",
    r"`stream --metric euclidean`": 'metric="euclidean"',
    r"`shoal stream`": "a stream",
    r"--resume carries on, and ": "",
    r" (COL|NAME)\b": "",
    r"give a plain number of rows": "pass dates as times, or give a plain number of rows",
}
# An option, and its value if that is a number or chooses columns.
_OPTION = re.compile(
    r"(?<![^ (])--(?:(columns|time|weight) (?!and |or |holds |names |takes )([\w.,-]*\w)"
    r"|([a-z]+(?:-[a-z]+)*)(?: (\d[\w.]*\w|\d))?)"
)


class ShoalWarning(UserWarning):
    """Says that a result may mislead, or that rows or columns were left out."""


def in_python_words(text: str) -> str:
    def reword(match: re.Match[str]) -> str:
        option, value = match[1] or match[3], match[2] or match[4]
        name = _RENAMED.get(option, option.replace("-", "_"))
        if value is None:
            return name
        return f'{name}="{value}"' if match[2] or value[-1].isalpha() else f"{name}={value}"

    for phrase, replacement in _REPHRASED.items():
        text = re.sub(phrase, replacement, text)
    return _OPTION.sub(reword, text)


def note(text: str) -> None:
    logging.getLogger("shoal").info(in_python_words(text))


def warn(text: str) -> None:
    """Attributes the warning to the first caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(in_python_words(text), ShoalWarning, stacklevel=level)
