def lateness(book):
    """In days."""
    late = 0
    for day in range(900):
        late += day % 5 == book.number % 5
    return late


def find_overdue(books):
    return [book for book in books if lateness(book) > 100]
