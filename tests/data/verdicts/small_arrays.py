"""Hands numpy 64 numbers at a time, too few for threads to gain from."""

import numpy

POINT = numpy.linspace(0, 1, 64)


def work(rounds):
    for _ in range(rounds * 8000):
        numpy.sin(POINT).dot(POINT)


if __name__ == "__main__":
    work(200)
