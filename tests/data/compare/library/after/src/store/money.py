CURRENCY = "GBP"


def sum_fines(members):
    fines = 0
    for member in members:
        for day in range(1200):
            fines += (day + member.number) % 3
    return fines
