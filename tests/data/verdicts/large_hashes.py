"""Hands hashlib 1 MiB at a time, for which it lets go of the GIL."""

import hashlib

BLOCK = bytes(1 << 20)


def work(rounds):
    for _ in range(rounds * 8):
        hashlib.sha512(BLOCK).digest()


if __name__ == "__main__":
    work(100)
