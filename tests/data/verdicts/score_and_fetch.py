"""Mixed: about 55% Python and 45% waiting."""

import time


def score(seconds):
    total, until = 0, time.thread_time() + seconds
    while time.thread_time() < until:
        for number in range(5000):
            total += number * number % 7
    return total


def fetch(seconds):
    time.sleep(seconds)


def work(rounds):
    for _ in range(rounds):
        score(0.011)
        fetch(0.009)


if __name__ == "__main__":
    work(100)
