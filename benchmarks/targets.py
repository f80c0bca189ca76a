"""How a benchmark says whether a target was met."""


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
