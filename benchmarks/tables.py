"""Timings as Markdown tables, ready for the manual."""


def shown(time):
    unit, size = next((pair for pair in (("s", 1), ("ms", 1e-3)) if time >= pair[1] * 0.9995), ("µs", 1e-6))
    return f"{time / size:.3g} {unit}"


def row(*cells):
    print("|", " | ".join(shown(cell) if isinstance(cell, float) else cell for cell in cells), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
