"""Prints how much faster two threads do each named program's work than one does."""

import importlib
import sys
import threading
import time

ROUNDS = 10
REPEATS = 9


def seconds_taken(work, thread_count):
    threads = [
        threading.Thread(target=work, args=(ROUNDS // thread_count,)) for _ in range(thread_count)
    ]
    start = time.perf_counter()
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return time.perf_counter() - start


def main():
    for name in sys.argv[1:]:
        work = importlib.import_module(name).work
        pairs = [(seconds_taken(work, 1), seconds_taken(work, 2)) for _ in range(REPEATS)]
        one, two = map(min, zip(*pairs))
        print(f"{name}: {one / two:.2f}x ({one:.3f} s, then {two:.3f} s)")


if __name__ == "__main__":
    main()
