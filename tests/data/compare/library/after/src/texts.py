"""Once helpers.py."""


def slugify(title):
    slug = ""
    for letter in title * 40:
        slug = slug[-10:] + ("-" if letter == " " else letter)
    return slug


def checksum(number):
    value = number
    for step in range(700):
        value = (value * 31 + step) % 65521
    return value
