from oracle import COMPLEXES, DTYPE, Fn, Op, cases


@cases("cast")
def one_op(r, op):
    source = r.choice("float32", "float64", "int32", "int64", "uint8", "bool")
    target = r.choice("float32", "float16", "int32", "int64", "bool")
    x = r.tensor(r.shape(empty=True), source)
    return Op(op, {"X": x}, {"in_dtype": DTYPE[source], "out_dtype": DTYPE[target]})


@cases("cast")
def exported(r, op):
    target = r.choice("float64", "int32", "bool")
    return Fn(lambda x: x.astype(target), r.floats(r.shape()), legacy=True)


@cases("cast")
def narrow(r, op):
    source, target = r.choice("float16", "int8", "int16"), r.choice("float64", "int8", "int16")
    x = r.tensor(r.shape(), source)
    return Op(op, {"X": x}, {"in_dtype": DTYPE[source], "out_dtype": DTYPE[target]})


@cases("cast")
def through_bfloat16(r, op):
    # Paddle's CPU truncates where its GPU rounds, so these values are exact in 8 bits.
    x = r.ints(r.shape(1), -255, 255, "float32") / 64
    return Fn(lambda x: x.astype("bfloat16").astype("float32"), x)


@cases("cast")
def complexes(r, op):
    ends = r.choice(*COMPLEXES), r.choice("float32", "float64", "int32", "bool", *COMPLEXES)
    source, target = ends if r.flag() else ends[::-1]
    x = r.tensor(r.shape(empty=True), source)
    return Op(op, {"X": x}, {"in_dtype": DTYPE[source], "out_dtype": DTYPE[target]})


@cases("cast")
def imaginary_is_true(r, op):
    x = (r.ints([8], 0, 1) + 1j * r.ints([8], 0, 1)).astype("complex64")
    return Fn(lambda x: x.astype("bool"), x, legacy=True)
