"""Words for code that gave no value: exceptions, wrong forms, and limits that were passed."""

import re
from dataclasses import replace

from grader.i18n import N_, _
from grader.judge.key import Known
from grader.worker.imports import WELL_KNOWN
from grader.worker.messages import Failure, Limits

# Each pattern is searched in "ExceptionName: text". The first that fits counts.
_EXCEPTIONS = {
    r"truth value of an (empty )?array": Known(
        "array_truth",
        N_("an array is tested for truth"),
        N_(
            "`if x`, `not x`, `x or y`, `x == None` and Python's own `max` need one truth value, "
            "and an array has many: test `x is None`, or use NumPy's elementwise functions."
        ),
    ),
    r"arrays can be converted to Python scalars": Known(
        "scalar_function",
        N_("a function for one number is applied to an array"),
        N_("`math.sqrt`, `math.exp` and `float` take one number: use NumPy's functions."),
    ),
    r"NoneType": Known(
        "none_used",
        N_("None is used as if it held a value"),
        N_(
            "None comes from an argument that has no value yet, such as the first state, or from "
            "a function that returns nothing, such as one that works in place."
        ),
    ),
    r"bitwise_xor|operand type\(s\) for \^": Known(
        "caret_for_power",
        N_("^ is used for a power"),
        N_("In Python, ^ is the exclusive or. A power is written **."),
    ),
    r"'(int|float|numpy\.\w+)' object is not callable": Known(
        "missing_times",
        N_("a number is called like a function"),
        N_("Python reads `a(b + c)` as a call: a product needs its *."),
    ),
    r"unexpected keyword argument|positional arguments?\b|multiple values for argument": Known(
        "wrong_arguments",
        N_("a call does not fit the function's signature"),
        N_("Keep the stub's parameters, with their names, their order and their default values."),
    ),
    r"^UnboundLocalError": Known(
        "unbound_variable",
        N_("a variable is read before it gets a value"),
        N_("It must be set on every path that leads here: nothing is kept from an earlier call."),
    ),
    r"^NameError": Known(
        "undefined_name",
        N_("a name is not defined"),
        N_("Check its spelling, and that your file defines or imports it."),
    ),
    r"values to unpack|cannot unpack": Known(
        "unpacking",
        N_("the number of values to unpack does not match"),
        N_("Read a value back in the form in which it was stored or returned."),
    ),
    r"'tuple' object does not support item assignment": Known(
        "tuple_modified",
        N_("a tuple is modified"),
        N_("A tuple cannot change: build a new one."),
    ),
    r"Cannot cast ufunc": Known(
        "integer_array",
        N_("an array of integers is updated in place"),
        N_("It cannot hold fractions: start from an array of floats."),
    ),
    r"broadcast|not aligned|mismatch in its core dimension|boolean index did not match": Known(
        "shape_mismatch",
        N_("two arrays have shapes that do not fit"),
        N_("Print the `.shape` of each operand, and remember that * is elementwise and @ is not."),
    ),
    r"can't multiply sequence|operand type\(s\) for .*'(list|tuple|dict)'": Known(
        "container_arithmetic",
        N_("arithmetic is done on a list, a tuple or a dict"),
        N_("Take the array out of it first, or convert it with `np.asarray`."),
    ),
    r"^ZeroDivisionError": Known(
        "division_by_zero",
        N_("a division by zero"),
        N_("Work out for which inputs the denominator is zero, and whether the formula's is."),
    ),
    r"^OverflowError": Known(
        "overflow",
        N_("a number grows too large"),
        N_("A float stops near 1e308, which exp reaches at 710: rearrange the formula."),
    ),
    r"^(IndexError|KeyError)": Known(
        "bad_index",
        N_("an index or a key does not exist"),
        N_("Check where your indices start and end, and that a key is stored before it is read."),
    ),
    r"exceptions must derive from BaseException": Known(
        "raise_for_return",
        N_("the result is raised, not returned"),
        N_("The stub's whole last line is to be replaced: write `return` in place of `raise`."),
    ),
    r"^RecursionError": Known(
        "endless_recursion",
        N_("the function calls itself too deeply"),
        N_("Python allows about 1,000 nested calls: use a formula or a loop."),
    ),
    r"^(SystemExit|EOFError)": Known(
        "interactive",
        N_("the function exits or waits for input"),
        N_("A graded function computes from its arguments and returns: nobody is at the keyboard."),
    ),
}

_KINDS = {
    "form": Known(
        "wrong_form",
        N_("the return value has the wrong form"),
        N_("The stub's docstring says what to return, and in which order."),
    ),
    "syntax": Known(
        "syntax_error",
        N_("a syntax error"),
        N_("Python cannot read this code. The cause is on that line or just above it."),
    ),
    "import": Known(
        "forbidden_import",
        N_("it relies on a library that answers may not use"),
        N_("Write the function yourself, with the libraries that the exercise allows."),
    ),
}

_MISSING_FILE = Known(
    "missing_file",
    N_("a module that it imports is missing"),
    N_(
        "If that is a file of yours, keep it beside this one and hand both in. If it is a library, "
        "write the function without it."
    ),
)

# The same mistakes in better words, where "text\nline of code" shows the likely cause.
_CAUSES = {
    ("syntax", r"^invalid (non-printable )?character"): N_(
        "A character such as −, ², a curly quote or a no-break space was probably pasted from a "
        "document. Type that line again."
    ),
    ("syntax", r"\n(<{7}|={7}|>{7})"): N_(
        "This is one of git's conflict markers. Keep one side of the conflict, and delete them."
    ),
    ("form", r"^\(int, "): N_(
        "The stub's docstring says what to return. If you wrote a decimal comma, as in 0,5, Python "
        "read two values: write 0.5."
    ),
}
_PRINTED = Known(
    "wrong_form",
    N_("it prints, and returns nothing"),
    N_("`print` only shows a value on the screen. The caller gets what follows `return`."),
)

_STOPS = {
    "time": (
        N_("it ran out of time"),
        N_("Your code was stopped after {seconds:g} s of computing. Look for an endless loop."),
    ),
    "sleep": (
        N_("it sleeps or waits"),
        N_("Your code was stopped after {seconds:g} s, spent mostly asleep or waiting."),
    ),
    "memory": (
        N_("it uses too much memory"),
        N_("Your code asked for more than {memory_mb} MB of memory. Look for a huge array."),
    ),
    "output": (
        N_("it prints without end"),
        N_("Your code flooded the output and was stopped. Look for a print in an endless loop."),
    ),
    "disk": (
        N_("it writes too much to disk"),
        N_("Your code was stopped because it kept writing to files."),
    ),
    "crash": (
        N_("it crashed Python"),
        N_("The process that ran your code ended abruptly, without a result."),
    ),
}


def failure_names() -> list[str]:
    known = [*_EXCEPTIONS.values(), *_KINDS.values(), _MISSING_FILE]
    return [*(each.name for each in known), *(f"stopped_{stop}" for stop in _STOPS)]


def describe_stop(stop: str, limits: Limits) -> tuple[str, str]:
    """A summary and a message."""
    summary, message = _STOPS[stop]
    return _(summary), _(message).format(seconds=limits.seconds, memory_mb=limits.memory_mb)


def stop_as_failure(stop: str, limits: Limits) -> Failure:
    """For a long run that was stopped, when the short ones were not."""
    return Failure("stopped", stop, describe_stop(stop, limits)[1])


def name_failure(failure: Failure) -> list[Known]:
    if failure.kind == "stopped":
        why = N_(
            "The short checks finished, and a long run did not. A step should not cost more as "
            "the run goes on: keep running totals, rather than every past value."
        )
        return [Known(f"stopped_{failure.name}", _STOPS[failure.name][0], why)]
    if failure.kind == "form" and failure.text == "None" and failure.printed:
        return [_PRINTED]
    if failure.kind == "import" and not WELL_KNOWN.fullmatch(failure.name):
        return [_MISSING_FILE]
    if failure.kind in _KINDS:
        known = _KINDS[failure.kind]
        for (kind, pattern), why in _CAUSES.items():
            if kind == failure.kind and re.search(pattern, f"{failure.text}\n{failure.source}"):
                return [replace(known, why=why)]
        return [known]
    raised = f"{failure.name}: {failure.text}"
    return [known for pattern, known in _EXCEPTIONS.items() if re.search(pattern, raised)][:1]


def describe_failure(failure: Failure) -> str:
    if failure.kind == "form":
        text = _("Your function should return {expected}. It returned {obtained}.")
        return text.format(expected=_(failure.name), obtained=failure.text)
    if failure.kind == "stopped":
        return failure.text
    if failure.kind == "todo":
        what = "NotImplementedError"
    elif failure.kind == "import" and not WELL_KNOWN.fullmatch(failure.name):
        text = _("Your function needs {module}, which is not among your files.")
        what = text.format(module=failure.name)
    elif failure.kind == "import":
        what = _("Your function needs {module}, which is not allowed.").format(module=failure.name)
    else:
        what = ": ".join(filter(None, [failure.name, failure.text]))
    if not failure.file:
        return what
    where = _("{file}, line {line}: {source}")
    return f"{where.format(file=failure.file, line=failure.line, source=failure.source)}\n{what}"
