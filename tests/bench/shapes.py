"""Profiles of odd shapes, on which careless work is quadratic. Each takes a count."""

import json
import marshal

from inputs import FOLDER


def frame(number):
    return f"f{number} (app.py:{number + 1})"


def collapsed(stacks):
    return "".join(f"{stack} {n % 7 + 1}\n" for n, stack in enumerate(stacks)).encode()


def wide_node(count):
    return collapsed(f"main (app.py:1);{frame(n)}" for n in range(count))


def deep_stacks(count):
    trunk = [frame(n) for n in range(count - 1)]
    return collapsed(";".join([*trunk, frame(leaf)]) for leaf in range(10))


def long_names(count):
    return collapsed(f"main (app.py:1);{'name_' * 2 * count}{frame(n)}" for n in range(10))


def many_threads(count):
    return collapsed(f"thread ({n}): worker;main (app.py:1);{frame(n % 9)}" for n in range(count))


def many_files(count):
    return collapsed(f"main (app.py:1);run (part{n}/__init__.py:2)" for n in range(count))


def many_libraries(count):
    return collapsed(f"main (app.py:1);work (lib{n}.so)" for n in range(count))


def call_chain(count):
    keys = [("/usr/lib/python3.12/site-packages/lib/a.py", n + 1, f"f{n}") for n in range(count)]
    keys[0] = ("app.py", 1, "main")
    stats = {keys[0]: (1, 1, 1.0, float(count), {})}
    for n in range(1, count):
        figures = (1, 1, 1.0, float(count - n))
        stats[keys[n]] = (*figures, {keys[n - 1]: figures})
    return marshal.dumps(stats)


def many_leaks(count):
    numbers = range(1, count + 1)
    figures = {"n_cpu_percent_python": 100 / count, "n_peak_mb": 20, "n_malloc_mb": 20}
    file = {
        "lines": [{"lineno": n, "line": f"kept.append({n})\n", **figures} for n in numbers],
        "leaks": {n: {"likelihood": 0.99, "velocity_mb_s": 1} for n in numbers},
    }
    return json.dumps({"elapsed_time_sec": 9, "memory": True, "files": {"app.py": file}}).encode()


SHAPES = [
    wide_node,
    deep_stacks,
    long_names,
    many_threads,
    many_files,
    many_libraries,
    call_chain,
    many_leaks,
]


def shaped(shape, count):
    FOLDER.mkdir(exist_ok=True)
    path = FOLDER / f"{shape.__name__}-{count}"
    path.write_bytes(shape(count))
    return path
