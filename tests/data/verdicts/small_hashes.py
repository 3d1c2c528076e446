"""Hands hashlib 200 bytes at a time, for which it keeps the GIL."""

import hashlib

RECORD = bytes(range(200))


def work(rounds):
    for _ in range(rounds * 12000):
        hashlib.sha512(RECORD).digest()


if __name__ == "__main__":
    work(100)
