def total_fines(members):
    fines = 0
    for member in members:
        for day in range(1200):
            fines += (day + member.number) % 3
    return fines


def days_late(book):
    late = 0
    for day in range(900):
        late += day % 5 == book.number % 5
    return late


def find_overdue(books):
    overdue = []
    for book in books:
        if days_late(book) > 100 and all(other.number != book.number for other in overdue):
            overdue.append(book)
    return overdue
