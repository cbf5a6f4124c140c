"""What a right answer touches in passing costs nothing, through a real worker."""

import pytest

TORCH = "import torch\nfrom dataclasses import dataclass\n"


@pytest.mark.parametrize(
    ("before", "one", "after"),
    [
        ("LOUD = input('loud? ') == 'y'", "1 + LOUD", ""),
        ("ONE = float(input('one? ') or 1)", "ONE", ""),
        (
            "import argparse\nparser = argparse.ArgumentParser()\n"
            "parser.add_argument('--one', default=1)\nargs = parser.parse_args()",
            "args.one",
            "",
        ),
        (TORCH + "C = {'one': 1, 'dtype': torch.float64}", "C['one']", ""),
        (TORCH + "C = dict(one=1, device=torch.device('cpu'))", "C['one']", ""),
        (
            TORCH + "@dataclass\nclass C:\n    one: int = 1\n    device: str = torch.device('cpu')",
            "C().one",
            "",
        ),
        ("from tqdm.auto import tqdm, trange", "sum(tqdm(trange(2), desc='x'))", ""),
        (
            "v = 0\ndef one():\n    global v\n    v = 1\n    return v",
            "one()",
            "v = 2\nwhile True:\n    v = v * 1.0",
        ),
    ],
)
def test_it_passes(graded, before, one, after):
    answer = f"def inverse_time(t, eta0, tau):\n    return eta0 / ({one} + t / tau)"
    assert graded("inverse_time", f"{before}\n{answer}\n{after}").status == "passed"


@pytest.mark.parametrize(
    ("before", "one", "mistake"),
    [
        (TORCH + "C = {'one': torch.ones(1)}", "C['one']", "forbidden_import"),
        (TORCH + "class C:\n    t = torch.ones(1)\n    one = t[0]", "C.one", "forbidden_import"),
        ("", "len(input()) + 1", "interactive"),
    ],
)
def test_what_it_really_needs_still_fails(graded, before, one, mistake):
    answer = f"def inverse_time(t, eta0, tau):\n    return eta0 / ({one} + t / tau)"
    assert graded("inverse_time", f"{before}\n{answer}").mistakes == [mistake]
