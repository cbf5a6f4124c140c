"""The seeded inputs of the four schedules. Settings come in the order of each signature."""

import math
from collections.abc import Iterable, Iterator

from numpy.random import Generator

from grader.author import Arguments, Case

_SMALL = math.factorial(100)


def _whole(rng: Generator, low: int, high: int) -> int:
    return int(rng.integers(low, high, endpoint=True))


def _real(rng: Generator, low: float, high: float) -> float:
    return float(f"{rng.uniform(low, high):.4g}")


def _rate(rng: Generator, low: float, high: float) -> float:
    """Its five digits have no small factor, so no quotient is short enough to survive rounding."""
    while math.gcd(int((text := f"{rng.uniform(low, high):.4e}")[:6].replace(".", "")), _SMALL) > 1:
        pass
    return float(text)


def _at(steps: Iterable[int], settings: Arguments) -> list[Case]:
    return [Case(t=t, **settings) for t in steps]


def _inverse(rng: Generator) -> Arguments:
    return {"eta0": _rate(rng, 0.11, 0.29), "tau": _whole(rng, 11, 19)}


def inverse_early(rng: Generator) -> list[Case]:
    settings = _inverse(rng)
    return _at([4, 0, 1, 2, 6, settings["tau"] - 2], settings)


def inverse_multiples(rng: Generator) -> list[Case]:
    # Half of a short decimal would be a tie, which hides an answer's rounding from diagnosis.
    settings = {**_inverse(rng), "eta0": rng.uniform(0.11, 0.29)}
    return _at([times * settings["tau"] for times in (1, 2, 4, 6)], settings)


def inverse_settings(rng: Generator) -> Iterator[Case]:
    """Every rate stays above a tenth of η₀, so that a floor is charged in the late steps alone."""
    base = Case(t=_whole(rng, 23, 29), eta0=_rate(rng, 0.11, 0.29), tau=_real(rng, 6.1, 6.4))
    yield from base.and_varied(
        t=_whole(rng, 40, 48), eta0=_rate(rng, 2.1, 3.9), tau=_real(rng, 150.6, 150.9)
    )
    yield Case(t=_whole(rng, 2, 3), eta0=_rate(rng, 0.4, 0.9), tau=_real(rng, 0.45, 0.49))
    yield Case(t=_whole(rng, 11, 19), eta0=_rate(rng, 12, 19), tau=_whole(rng, 2000, 3000))


def inverse_late(rng: Generator) -> Iterator[Case]:
    """Far enough for any floor under the rate to show, and near enough for a loop to get there."""
    yield Case(t=_whole(rng, 500, 800), **_inverse(rng))
    yield Case(t=_whole(rng, 101_000, 120_000), eta0=_rate(rng, 1e-5, 9e-5), tau=_real(rng, 2, 3))


def inverse_roughly(rng: Generator) -> list[Case]:
    """Enough to stop a replayed run, without charging again for a slip of one step."""
    return [
        Case(5e-3, t=_whole(rng, 500, 900), eta0=_rate(rng, 0.1, 0.9), tau=_whole(rng, 200, 250))
        for _draw in range(4)
    ]


def _stairs(rng: Generator) -> Arguments:
    gamma = _real(rng, 0.72, 0.78)
    return {"eta0": _rate(rng, 0.11, 0.29), "every": _whole(rng, 7, 8), "gamma": gamma}


def stairs_between(rng: Generator) -> list[Case]:
    settings = _stairs(rng)
    every = settings["every"]
    return _at([every + 2, 2, 3 * every - 2, 4 * every + 3], settings)


def stairs_edges(rng: Generator) -> list[Case]:
    settings = _stairs(rng)
    every = settings["every"]
    return _at([0, every - 1, every, 3 * every - 1, 3 * every], settings)


def stairs_settings(rng: Generator) -> Iterator[Case]:
    base = Case(t=_whole(rng, 26, 27), **_stairs(rng))
    yield from base.and_varied(
        t=50, eta0=_rate(rng, 3.1, 3.9), every=30, gamma=_real(rng, 0.2, 0.4)
    )
    yield Case(
        t=_whole(rng, 22, 26), eta0=_rate(rng, 0.4, 0.9), every=1, gamma=_real(rng, 0.3, 0.4)
    )


def _wave(rng: Generator) -> Arguments:
    return {"eta0": _rate(rng, 0.31, 0.39), "total": int(rng.choice([37, 41, 43, 47]))}


def _raised_wave(rng: Generator) -> Arguments:
    return {**_wave(rng), "eta_min": _real(rng, 0.06, 0.09)}


def cosine_wave(rng: Generator) -> list[Case]:
    settings = _wave(rng)
    total = settings["total"]
    return _at([total // 3, 0, 1, 2 * total // 3, total - 1], settings)


def cosine_minimum(rng: Generator) -> Iterator[Case]:
    settings = _raised_wave(rng)
    yield from Case(t=_whole(rng, 4, 9), **settings).and_varied(
        t=settings["total"] - 2,
        eta0=_rate(rng, 3.1, 3.9),
        total=_whole(rng, 60, 90),
        eta_min=_real(rng, 0.16, 0.25),
    )


def cosine_end(rng: Generator) -> Iterator[Case]:
    settings = _raised_wave(rng)
    total = settings["total"]
    yield from _at([total + total // 3, total, total + 1, 2 * total + 5], settings)
    yield Case(t=_whole(rng, 53, 57), eta0=settings["eta0"], total=20)
    # Or a function that always returns eta_min would pass.
    yield from _at([total // 3, total // 4, total // 5, total // 7], settings)


def _ramp(rng: Generator) -> Arguments:
    warmup, total = rng.choice([(11, 53), (11, 59), (13, 59), (13, 61)]).tolist()
    return {"eta0": _rate(rng, 0.31, 0.39), "warmup": warmup, "total": total}


def warmup_rise(rng: Generator) -> Iterator[Case]:
    settings = _ramp(rng)
    yield from Case(t=2, **settings).and_varied(
        t=settings["warmup"] - 1, eta0=_rate(rng, 7.1, 8.9), warmup=_whole(rng, 17, 19)
    )
    yield Case(t=0, **settings)


def warmup_fall(rng: Generator) -> Iterator[Case]:
    settings = _ramp(rng)
    warmup, total = settings["warmup"], settings["total"]
    yield from Case(t=total // 2 - 1, **settings).and_varied(warmup=4, total=_whole(rng, 80, 99))
    yield from _at([warmup, warmup + 1, total - 1], settings)


def warmup_limits(rng: Generator) -> Iterator[Case]:
    settings = _ramp(rng)
    total = settings["total"]
    yield from _at([total + 3, total, total + 1, 3 * total], settings)
    yield from _at([0, 3, 8, 14], {**settings, "warmup": 0})
