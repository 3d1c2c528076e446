"""A lending library's nightly job."""
import random

import helpers
from store import catalogue, loans


def make_books(count):
    rng = random.Random(1)
    return [catalogue.Book(n, "".join(rng.choices("abcdefgh ", k=30))) for n in range(count)]


def nightly():
    books = make_books(3000)
    members = [catalogue.Member(n) for n in range(3000)]
    scores = [book.score() for book in books]
    scores += [member.score() for member in members]
    by_title = sorted(books, key=lambda book: sum(ord(c) for c in book.title * 20))
    by_number = sorted(books, key=lambda book: helpers.checksum(book.number))
    fines = loans.total_fines(members)
    late = loans.find_overdue(books)
    slugs = [helpers.slugify(book.title) for book in books]
    return len(scores) + len(by_title) + len(by_number) + fines + len(late) + len(slugs)


nightly()
