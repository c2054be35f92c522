"""Text programs for the tests of the command."""


def echo(*names, dims=None, dtype="FP32"):
    """A text program that returns its inputs."""
    text = 'vars { name: "feed" type { type: FEED_MINIBATCH } persistable: true }\n'
    for i, name in enumerate(names):
        if dims:
            tensor = f"dense_tensor {{ tensor {{ data_type: {dtype} dims: {dims} }} }}"
            text += f'vars {{ name: "{name}" type {{ {tensor} }} }}\n'
        for op, source, target in [("feed", "feed", name), ("fetch", name, "fetch")]:
            text += f"""ops {{ type: "{op}" inputs {{ parameter: "X" arguments: "{source}" }}
                outputs {{ parameter: "Out" arguments: "{target}" }}
                attrs {{ name: "col" i: {i} }} }}\n"""
    return f"blocks {{ {text} }}"
