"""Hands zlib 4,000 bytes at a time; it keeps the GIL for a checksum of up to 5 KiB."""

import zlib

PACKET = bytes(range(250)) * 16


def work(rounds):
    for _ in range(rounds * 8000):
        zlib.adler32(PACKET)


if __name__ == "__main__":
    work(100)
