"""Awkward programs. In each, `f()` should give 1, whatever mentions SCRATCH."""

import pytest

from tests.handin.helpers import STUB, cells, returning

ONE, USES_K = returning(1), returning("K")
LOGS = "def f():\n    H.append(0)\n    return len(H)\n"
TWICE = "def twice(g):\n    def wrapped(): return 2 * g()\n    return wrapped\n"

DEFINITIONS = {
    "last counts": returning("'SCRATCH'") + ONE,
    "after a stub": STUB + ONE,
    "number with its name": ONE + "f = 'SCRATCH'",
    "torch object with its name": ONE + "import torch\nf = torch.optim.Adam(SCRATCH)\nf.step()",
    "torch class with its name": ONE + "import torch\nf = torch.optim.SCRATCH",
    "numpy constant with its name": ONE + "import numpy as np\nf = np.nan",
    "own result with its name": ONE + "def run(g): return [g(), SCRATCH]\nf = run(f)",
    "passed-on result with its name": ONE + "def run(g): return SCRATCH(g)\nf = run(f)",
    "passed-through value with its name": ONE + "def same(x): return x\nf = same('SCRATCH')",
    "class constant with its name": ONE + "class C:\n    f = 'SCRATCH'\nf = C.f",
    "static method": returning(0) + "class C:\n    def g(): return 1\nf = C.g",
    "own value with its name": ONE + "f = f()",
    "builtin of it with its name": ONE + "f = str(f)",
    "loop variable with its name": ONE + "for f in SCRATCH: pass",
    "needed tuple with its name": USES_K + "K, f = 1, 0.9",
    "needed loop with its name": "T = {}\n" + returning("T[1]") + "for f in [1]: T[f] = f",
    "deleted": ONE + "del f",
    "lambda under the main guard": ONE + "if __name__ == '__main__':\n    f = lambda: SCRATCH",
    "partial of itself": ONE + "from functools import partial\nf = partial(f, k=SCRATCH)",
    "foreign import": ONE + "from SCRATCH import g as f",
    "foreign function": ONE + "import SCRATCH\nf = SCRATCH.f",
    "narrower lambda": "def f(a=1): return a\nf = lambda: SCRATCH",
    "narrower def": returning("'SCRATCH'").replace("()", "(a, b)") + ONE,
    "lambda": returning(0) + "f = lambda: 1",
    "alias": returning(0) + returning(1, "g") + "f = g",
    "tuple of aliases": returning(0) + returning(1, "g") + "f, h = g, g",
    "partial": "from functools import partial\n" + returning(0) + "f = partial(int, '1')",
    "wrapper": TWICE + returning(0.5) + "f = twice(f)",
    "library wrapper": "import functools\n" + ONE + "f = functools.lru_cache(None)(f)",
    "decorator": TWICE + "@twice\n" + returning(0.5),
    "factory": returning(0) + "def make(k): return lambda: k\nf = make(1)",
    "callable object": returning(0) + "class A:\n    def __call__(self): return 1\nf = A()",
    "bound method": STUB + "class A:\n    def step(self): return 1\na = A()\nf = a.step",
    "from a table": STUB + returning(1, "g") + "STEPS = {'f': g}\nf = STEPS['f']",
    "main guard": "if __name__ == '__main__':\n    def f(): return 1\n    print(SCRATCH)",
    "if": "import sys\nif sys.maxsize:\n    def f(): return 1\nelse:\n    def f(): return 0",
    "switched off": ONE + "if False:\n    def f(): return SCRATCH",
    "try": "try:\n    def f(): return 1\n    f(SCRATCH)\nexcept Exception as e:\n    print(e)",
    "commented out": ONE + '"""\ndef f():\n    return SCRATCH\n"""',
    "recursive": "def f(n=3): return f(n - 1) if n else 1",
    "attribute": "def f(): return f.k\nf.k = 1",
    "not main": returning("int(__name__ != '__main__')"),
}

CONSTANTS = {
    "below": USES_K + "K = 1",
    "last value": "K = 'SCRATCH'\n" + USES_K + "K = 1",
    "default": "K = 1\ndef f(k=K): return k\nK = 'SCRATCH'",
    "default with the function's name": "f = 1\ndef f(k=f): return k",
    "value at the time of a call": "A = 1\ndef g(): return A\nK = g()\nA = 2\n" + USES_K,
    "items": "C = {}\nC['a'] = 0\nC.update(a=1)\n" + returning("C['a']"),
    "augmented": "K = 3\nK -= 2\n" + USES_K,
    "from a library constant": "import numpy as np\nK = np.pi\nK = K / np.pi\n" + USES_K,
    "over an import": "from math import e\ne = 1\n" + returning("e"),
    "library function over a helper": "import numpy as np\ndef g(x): return 0\ng = np.exp\n"
    + returning("g(0)"),
    "over its own maker": "def K(): return 1\nK = K()\n" + USES_K,
    "table": "T = []\nfor i in range(3):\n    T.append(i)\n    print(i)\n" + returning("T[1]"),
    "table below": "T = {}\n" + returning("T[1]") + "for i in range(3):\n    T[i] = i",
    "sum": "K = 0\nfor i in range(2):\n    step = i\n    K += step\n" + USES_K,
    "break": "K = 0\nwhile True:\n    K += 1\n    if K:\n        break\n" + USES_K,
    "while": "K, n = 0, 0\nwhile n < 4:\n    K += 0.25\n    n += 1\n" + USES_K,
    "elif": "if 1 > 2:\n    K = 0\nelif 2 > 1:\n    K = 1\nelif SCRATCH:\n    pass\n" + USES_K,
    "match": "match 1:\n    case 0: K = 0\n    case k: K = k\n" + USES_K,
    "with": "import io\nwith io.StringIO('1') as s:\n    K = int(s.read())\n" + USES_K,
    "global": "def setup():\n    global K\n    K = 1\nsetup()\n" + USES_K,
    "global import": "def s():\n    global math\n    import math\ns()\n" + returning("math.cos(0)"),
    "filled by a call": "def fill(t): t[0] = 1\nT = {}\nfill(T)\n" + returning("T[0]"),
    "registry": "R = []\ndef add(g):\n    R.append(g)\n    return g\n@add\ndef g(): return 1\n"
    + returning("R[0]()"),
    "class": "K = 1\nclass A:\n    k = K\n    def m(self): return self.k\n" + returning("A().m()"),
    "object": "class A:\n    def set(self): self.k = 1\n    def demo(self): f()\na = A()\n"
    "a.set()\na.demo('SCRATCH')\n" + returning("a.k"),
    "dataclass": "from dataclasses import dataclass\nfrom typing import ClassVar\n@dataclass\n"
    "class S:\n    n: ClassVar[int] = 0\n    k: Unknown\n" + returning("S(1).k"),
    "object set through other methods": "def fill(t): t[0] = 1\nclass A:\n    t = {}\n"
    "    def set(self): fill(self.t)\na = A()\na.set()\n" + returning("a.t[0]"),
    "tuple whose call reads a target": "A = 1\ndef g(): return A\nA, K = 2, g()\n"
    + returning("K * A / 2"),
    "semicolons": "é = 'é'; K = 1; print(SCRATCH)\n" + USES_K,
    "walrus": "[(K := i) for i in range(2)]\n" + USES_K,
    "sort key": "S = -1\nK = sorted([0, 1], key=lambda x: S * x)[0]\nS = 1\n" + USES_K,
    "under the main guard": USES_K + "if __name__ == '__main__':\n    K = 1",
    "kept when a later value fails": "K = 1\n" + USES_K + "K = {}['absent']",
    "optional file": "import os\nJ = 1\nif os.path.exists('absent'):\n    J = open('absent')\n"
    "T = {}\nT[0] = J\n" + returning("T[0]"),
    "loader with a fallback": "def g():\n    try:\n        return open('absent')\n"
    "    except OSError:\n        return 1\nK = 0\nK = g()\n" + USES_K,
    "loaded from a string": "import io, json\nK = 0\nK = json.load(io.StringIO('1'))\n" + USES_K,
    "object that can also plot": "import absent\nclass A:\n    def show(self): absent.plot()\n"
    "a = A()\na.k = 1\n" + returning("a.k"),
}

STRINGS = {
    "globals": returning(1, "g") + "def f():\n    g = globals()['g']\n    return g()",
    "globals at the top": "J = 1\nK = [globals().get(n) for n in ['J']][0]\n" + USES_K,
    "set through globals": "globals()['K'] = 1\n" + USES_K,
    "eval": "K = 1\nx = SCRATCH\ndef f(x=1): return eval('K * x')",
    "eval at the top": "J = 2\nK = eval('J - 1')\nJ = 'SCRATCH'\n" + USES_K,
    "eval of the function": "K = 1\n" + USES_K + "K = eval('f(SCRATCH)')",
    "docstring beside eval": "K = SCRATCH\ndef f():\n    'K'\n    return eval('1')",
    "exec": returning(0) + "exec('def f():\\n    return K\\nprint(SCRATCH)')\nexec('K = 1')",
    "name passed to globals": returning(1, "g")
    + "def call(n): return globals()[n]()\n"
    + returning("call('g')"),
    "formula in a constant": "K = 1\nF = 'K * K'\n" + returning("eval(F)"),
    "exec of a variable": "J = 1\ncode = 'K = J'\nexec(code)\n" + USES_K,
    "update of globals": "globals().update(K=1)\nglobals().update(r=f(SCRATCH))\n" + USES_K,
    "own module": "import sys\nK = 1\n" + returning("getattr(sys.modules[__name__], 'K')"),
    "exec elsewhere": ONE + "exec('def f(): return SCRATCH', {})",
    "getattr": "%%writefile h.py\nK = 1\n---\nimport h\n" + returning("getattr(h, 'K')"),
}

IMPORTS = {
    "one of several": "import SCRATCH, math\n" + returning("math.cos(0)"),
    "over several lines": "from math import (\n  sin,\n  cos,\n)\n" + returning("cos(0)"),
    "submodules": "import xml.dom\nimport xml.sax\n" + returning("int(bool(xml.dom and xml.sax))"),
    "fallback": "try:\n    import absent as m\nexcept ImportError:\n    import math as m\n"
    + returning("m.cos(0)"),
    "fallback to None": "try:\n    import absent\nexcept ImportError:\n    absent = None\n"
    + returning("0 if absent else 1"),
    "flag": "H = False\ntry:\n    import absent\n    H = True\nexcept ImportError:\n    pass\n"
    + returning("0 if H else 1"),
    "beside another in try": "try:\n    import SCRATCH\n    import math\nexcept ImportError:\n"
    "    pass\n" + returning("math.cos(0)"),
    "or else exit": "try:\n    import math, SCRATCH\nexcept ImportError:\n    exit()\n"
    + returning("math.cos(0)"),
    "exit above": "try:\n    import torch\nexcept ImportError:\n    exit()\nif True: K = 1\n"
    + USES_K,
    "after a refused one": "try:\n    import torch, math\nexcept ImportError:\n    print(0)\n"
    "if True: K = math.cos(0)\n" + USES_K,
    "in a with": "import warnings\nwith warnings.catch_warnings():\n    import pandas\n"
    "    import math\n" + returning("math.cos(0)"),
    "of the same name, below": ONE + "from math import cos as f",
    "type test": "import torch\n" + returning("0 if isinstance(1, torch.Tensor) else 1"),
    "importlib": "%%writefile h.py\nK = 1\n---\nimport importlib\n"
    + returning("importlib.import_module('h').K"),
    "star": "from SCRATCH import *\nfrom numpy import *\n" + returning("sum([[1]], axis=(0, 1))"),
    "unknown star": "from statistics import *\n" + returning("mean([1])"),
    "pylab": "from pylab import *\n" + returning("max(0, norm(ones(1))) * np.cos(0)"),
    "pylab magic": "%pylab inline\n" + returning("cos(0)"),
    "unused inside": "def f():\n    import SCRATCH\n    return 1",
    "tried inside": "def f():\n    try:\n        import absent\n    except ImportError:\n"
    "        return 1",
    "annotations": "import SCRATCH\nT = SCRATCH.Tensor\n"
    "def f(x: T = 1) -> T:\n    y: T = x\n    return y",
    "deleted numpy cell": returning("np.cos(0)"),
    "foreign over own": returning(1, "g") + returning("g()") + "from SCRATCH import g",
}

SCRATCH = {
    "local of the same name": "K = SCRATCH\ndef f():\n    K = 1\n    return K",
    "comprehension variable": "i = SCRATCH\n" + returning("[i for i in [1]][0]"),
    "closure": "k = SCRATCH\ndef f(k=1): return (lambda: k)()",
    "loop variable": "K = 1\n" + USES_K + "for K in SCRATCH: pass",
    "loop that assigns": "K = 1\n" + USES_K + "for i in range(9**99): K = K + len('SCRATCH')",
    "loop above that assigns": "K = 1\nfor i in range(9**99): K = 'SCRATCH'\n" + USES_K,
    "endless loop": "K = 1\nwhile True: K += len('SCRATCH')\n" + USES_K,
    "input": "K = 1\n" + USES_K + "K = float(input('SCRATCH'))",
    "input in a condition": "K = 1\n" + USES_K + "if input('SCRATCH'): K = 2",
    "plot": "import matplotlib.pyplot as p\nK = 1\n" + USES_K + "K = p.plot('SCRATCH')\nK += 1",
    "lost file": "import numpy as np\nK = 1\n" + USES_K + "K = np.loadtxt('SCRATCH')\nK = K / 2",
    "lost file in a helper": "def g():\n    with open('SCRATCH') as file: return file.read()\n"
    "K = int('1')\nK = g()\n" + USES_K,
    "network": "from urllib import request\nK = 1\n" + USES_K + "K = request.urlopen('SCRATCH')",
    "command line": "import sys\nK = 1\nK = sys.argv[1] + 'SCRATCH'\n" + USES_K,
    "undefined name": "K = 1\n" + USES_K + "K = SCRATCH * 2",
    "result of the function": "K = 1\n" + USES_K + "r = f('SCRATCH')\nK = r",
    "through a helper": "K = 1\n" + USES_K + "def g():\n    global K\n    K = f('SCRATCH')\ng()",
    "log": "H = []\ndef f():\n    H.append(0)\n    return len(H)\n"
    "for i in range(9**99): H.append('SCRATCH')\nH.append('SCRATCH')",
    "counter": "N = {0: 0}\ndef f():\n    N[0] += 1\n    return N[0]\n"
    "for i in range(9**99): N[i] = 'SCRATCH'",
    "log made an array": "H = []\ndef note(): H.append(0)\ndef f():\n    note()\n"
    "    return len(H)\nf()\nH = tuple(H or 'SCRATCH')",
    "log set in main": LOGS + "def main():\n    global H\n    H = list()\n    f(SCRATCH)\nmain()",
    "method that changes nothing": "class A:\n    k = 1\n    def demo(self, x):\n"
    "        while True: print(self.k)\na = A()\n" + returning("a.k") + "a.demo('SCRATCH')",
    "class attribute": "import absent\nclass C:\n    k = 1\n    d = absent.device('SCRATCH')\n"
    + returning("C.k"),
    "numpy settings": "import numpy as np\nnp.seterr(all='SCRATCH')\nnp.add('SCRATCH')\n"
    + returning("np.cos(0)"),
    "exit": "import sys\nsys.exit('SCRATCH')\n" + returning("int(bool(sys))"),
    "builtin": returning("sum([1])") + "sum = 'SCRATCH'",
    "helper's name": returning(1, "g") + returning("g()") + "g = 'SCRATCH'",
    "constant from a library": "import math\nK = math.cos(0)\n" + USES_K + "K = 'SCRATCH'",
    "helper written again": returning(1, "g") + returning("g()") + returning("'SCRATCH'", "g"),
    "source of a function": "import inspect\ndef shown(g):\n    print(inspect.getsource(g))\n"
    "    return g\n@shown\n" + ONE,
    "module that it writes": "with open('made.py', 'w') as file: file.write('K = 1')\n"
    "from made import K\n" + USES_K,
    "passed helper's name": "def g(x): return x\n"
    + returning("max(map(g, [1]))")
    + "g = 'SCRATCH'",
    "main guard": "T = [1]\n"
    + returning("T[-1]")
    + "if __name__ == '__main__':\n    T = []\n    T.append('SCRATCH')",
}

CELLS = {
    "default set later": "def f(k=K): return k\n---\nK = cos(0)\n---\nfrom math import cos",
    "decorator defined later": "@twice\n" + returning(0.5) + "---\n" + TWICE,
    "items set earlier": "C[0] = 0\nC[0] = 1\n---\nC = {}\n---\n" + returning("C[0]"),
    "exit in a cell": "K = 0\nexit()\n---\nif True: K = 1\n" + USES_K,
    "dead code": "if True: C = {'k': 1}\n" + returning("C['k']") + "exit()\nC['k'] = 0\nC = None",
    "alias first": "f = g\n---\n" + returning(1, "g"),
    "magics": "%matplotlib inline\n!echo it's (\nx = !ls\nf?\n??f\npip install torch\n" + ONE,
    "magic inside": "def f():\n    %time k = 1\n    !ls \\\n  -l\n    return k",
    "remainder is no magic": "!ls\ndef f():\n    return (3\n% 2)",
    "string is no magic": "!ls\ndef f():\n    return '''\n!a'''.count('!')",
    "timed": "\n%%capture out\n%%time\n" + ONE,
    "prompts": ">>> def f():\n...     return K\n---\nIn [1]: K = (\n   ...: 1)",
    "exported line": "get_ipython().run_line_magic('time', 'K = 1')\n" + USES_K,
    "shell": ONE + "---\n%%bash\ndef f(): SCRATCH",
    "indented": "    K = 1\n    def f():\n        return K\n---\npass",
    "written file": "%%writefile h.py\nK = 0\n---\n%%writefile -a h.py\nK += 1\n---\n"
    "from h import K\n" + USES_K,
    "run": "%%writefile h.py\nK = 1\n---\n%run h.py\n" + USES_K,
    "exported": "get_ipython().system('SCRATCH')\n"
    "get_ipython().run_cell_magic('time', '', 'def f():\\n    return 1\\n')",
}

GROUPS = {
    "definition": DEFINITIONS,
    "constant": CONSTANTS,
    "string": STRINGS,
    "import": IMPORTS,
    "scratch": SCRATCH,
    "cells": CELLS,
}
CASES = {f"{group}: {name}": GROUPS[group][name] for group in GROUPS for name in GROUPS[group]}


@pytest.mark.parametrize("case", CASES)
def test_it_gets_full_marks(verdict, case):
    result = verdict(cells(CASES[case]))
    assert result.status == "passed", result.message


@pytest.mark.parametrize("source", ["", "f = 0.9", "import f", "class A:\n    def f(): pass"])
def test_a_name_that_is_no_function_earns_nothing(verdict, source):
    assert verdict(cells(source)).points == 0


@pytest.mark.parametrize(
    "body", ["pass", "...", "return None", "'doc'", "raise NotImplementedError('à faire')"]
)
def test_a_stub_is_defined_but_not_attempted(body):
    handin = cells(f"def f():\n    'doc'\n    {body}\nf = 0.9")
    assert handin.defines("f")
    assert not handin.attempted("f")


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (ONE + "import torch\n" + returning("torch.f()"), "torch, which is not allowed"),
        ("from reference import f", "reference, which is not allowed"),
        ("from utils import g\n" + returning("g()"), "utils, which is not among your files"),
        (ONE + "def f(): 1 / 0", "ZeroDivisionError"),
        (ONE + "def f(:\n    return 1", "SyntaxError"),
        ("K = 0\n" + returning("1 / K") + "K = int('0')", "ZeroDivisionError"),
        (USES_K + "def main():\n    K = 1\n    f()\nmain()", "NameError"),
        ("import torch\nclass C:\n    k = torch.k\n" + returning("C.k"), "torch, which is not"),
        ("def f():\n    print(1)", "it prints, and returns nothing"),
    ],
)
def test_a_wrong_answer_is_not_rescued(verdict, source, shown):
    result = verdict(cells(source))
    assert result.points == 0
    assert shown in result.message


def test_unrelated_changes_leave_the_program_equal():
    source = "import math\nimport {}\nK = 1\ndef g(): return {}\n" + returning("math.cos(K)")
    first, second = (cells(source.format(*pair)).program("f") for pair in [("os", 1), ("re", 2)])
    assert first == second
