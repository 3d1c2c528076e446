"""Build a product catalogue and a search index, while a thread loads thumbnails.

    memray run -o catalogue.bin catalogue.py
    memray transform csv -o catalogue.csv catalogue.bin
"""
import threading

thumbnails = []


def load_thumbnails(count):
    for _ in range(count):
        thumbnails.append(bytearray(256 * 1024))


def describe(number):
    return f"Product {number}: " + "hand-made, oak, oiled. " * 40


def load_products(count):
    return [describe(number) for number in range(count)]


def build_index(products):
    index = {}
    for position, text in enumerate(products):
        index[text[:16]] = position
    return index


def main():
    loader = threading.Thread(target=load_thumbnails, args=(48,), name="thumbnails")
    loader.start()
    products = load_products(30000)
    index = build_index(products)
    loader.join()
    print(len(index), "products")


main()
