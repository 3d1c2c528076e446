"""Profile or time one part of a program, for the hotline explorer.

    @hotline.profile
    def rebuild_index(): ...

    with hotline.profile("search.prof"):
        search()

    with hotline.operation("checkout"):
        charge(cart)

Under `hotline record`, what these measure is what opens.
"""

from ._operations import Operation, operation
from ._profiles import Profile, profile

__all__ = ["Operation", "Profile", "operation", "profile"]
