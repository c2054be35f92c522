"""Cases written as ordinary Python, for paddle.jit.save to turn into control flow."""

import functools

from oracle import Fn, cases


def program(op, pir=True):
    """Makes a function of one matrix, which has two columns, a generator of cases for `op`."""

    def register(function):
        @cases(op)
        @functools.wraps(function)
        def generator(r, _):
            x = r.floats([r.integer(1, 4), 2])
            return Fn(function, x, jit=True, pir=pir, legacy=True, dynamic=True)

        return function

    return register
