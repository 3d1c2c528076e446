"""A lending library's nightly job.

It ranks the books and works out the fines.
"""
import random

import texts
from store import catalogue, loans, money


def make_books(count):
    rng = random.Random(1)
    return [catalogue.Book(n, "".join(rng.choices("abcdefgh ", k=30))) for n in range(count)]


def nightly():
    books = make_books(3000)
    members = [catalogue.Member(n) for n in range(3000)]
    scores = [book.score() for book in books]
    scores += [member.score() for member in members]

    # Numbers first, since the printer needs them.
    by_number = sorted(books, key=lambda book: texts.checksum(book.number))
    by_title = sorted(books, key=lambda book: sum(ord(c) for c in book.title * 20))
    fines = money.sum_fines(members)
    late = loans.find_overdue(books)
    slugs = [texts.slugify(book.title) for book in books]
    return len(scores) + len(by_title) + len(by_number) + fines + len(late) + len(slugs)


nightly()
