class Member:
    def __init__(self, number):
        self.number = number
        self.fines = 0

    def score(self):
        points = 0
        for visit in range(3000):
            points += visit * self.number % 7
        return points


class Book:
    def __init__(self, number, title):
        self.number, self.title = number, title

    def score(self):
        total = 0
        for step in range(1500):
            total += step % (self.number + 1)
        return total
