"""Small pieces of work. Workers import this module, so it imports little."""

import stat

SECRET = "Zebediah Quillfeather"


def add(shared, item):
    return shared[item] + item


def fail(shared, item):
    raise KeyError(SECRET)


def readable_by_others(root, item):
    return [
        path for path in root.rglob("*") if path.is_file() and path.stat().st_mode & stat.S_IROTH
    ]
