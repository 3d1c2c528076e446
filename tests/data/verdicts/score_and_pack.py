"""Mixed: about 55% Python and 45% compression, which lets go of the GIL."""

import random
import time
import zlib

PAGE = bytes(random.Random(1).choices(b"abcdefgh", k=20000))


def score(seconds):
    total, until = 0, time.thread_time() + seconds
    while time.thread_time() < until:
        for number in range(5000):
            total += number * number % 7
    return total


def pack(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        zlib.compress(PAGE)


def work(rounds):
    for _ in range(rounds):
        score(0.011)
        pack(0.009)


if __name__ == "__main__":
    work(100)
