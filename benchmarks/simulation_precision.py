"""Times how soon the median and the 5th and 95th percentiles reach a standard error of 0.1%, beside FinanceToolkit.

python -m benchmarks.simulation_precision

Each side's error is the scatter of its own results over seeds, never what it states. Times are CPU, on one thread.
"""

import math
import statistics
import time
from collections.abc import Callable, Sequence

import numpy as np
from financetoolkit.models.intrinsic_model import get_monte_carlo_intrinsic_value

from benchmarks.simulation_speed import COMPANY, LINKS, SPREADS, report
from engines import Simulation, Terminal, Year, simulate
from engines._dcf_kernel import discount
from engines._quasi_random import Floats
from engines._released import plain_sample
from engines._sampling import BlockValues, sample
from engines.monte_carlo import dcf_model

PRECISION = 0.001
SEEDS = 100
ROUNDS = 15
FIGURES = ("p5", "median", "p95")

# FinanceToolkit's model: a cash flow that grows at one rate for ten years and at another for ever, at year ends.
CASH_FLOW, NET_DEBT, SHARES, YEARS = 100, 200, 50, 10
RATES = {"growth": (0.14, 0.03), "terminal_growth": (0.04, 0.005), "discount_rate": (0.09, 0.008)}

# The three percentiles, from a number of draws and a seed.
Job = Callable[[int, int], Sequence[float]]


def financetoolkit(draws: int, seed: int) -> Sequence[float]:
    growth, forever, rate = RATES.values()
    values = get_monte_carlo_intrinsic_value(
        CASH_FLOW, *growth, *forever, *rate, 0, NET_DEBT, SHARES, YEARS, draws, seed
    )
    return list(np.percentile(values, [5, 50, 95]))


def same_model(draws: int, seed: int) -> Simulation:
    """FinanceToolkit's model on Delphi's kernel and sampler. `simulate` cannot state it: its growth shock fades."""

    def worth(drawn: dict[str, Floats]) -> BlockValues:
        growth, forever, rate = (mean + drawn[name] for name, (mean, _) in RATES.items())
        years, terminal = [Year(growth, 1.0, 0.0, 0.0, rate)] * YEARS, Terminal(forever, 1.0, 0.0, rate, math.inf)
        return BlockValues((discount(CASH_FLOW, years, terminal, False).going_concern_value - NET_DEBT) / SHARES)

    spreads = {name: spread for name, (_, spread) in RATES.items()}
    return sample(worth, spreads, price=100, draws=draws, seed=seed, threads=1)


def note_model(draws: int, seed: int) -> Simulation:
    return simulate(COMPANY, SPREADS, price=100, draws=draws, seed=seed, correlations=LINKS, threads=1)


def note_model_plainly(draws: int, seed: int) -> Simulation:
    return plain_sample(*dcf_model(COMPANY, LINKS), vars(SPREADS), price=100, draws=draws, seed=seed)


def percentiles(run: Callable[[int, int], Simulation]) -> Job:
    return lambda draws, seed: [vars(result)[name] for result in [run(draws, seed)] for name in FIGURES]


def converge(job: Job) -> tuple[int, Floats, Floats]:
    """The draws needed, and the three percentiles with their errors, over all the seeds of the last run.

    The draws double until the worst error is small enough. A line through the logarithms then places the crossing.
    """
    sizes: list[int] = []
    errors: list[float] = []
    while len(errors) < 3 or errors[-1] > PRECISION:
        sizes.append(2 * sizes[-1] if sizes else 4000)
        results = np.array([job(sizes[-1], seed) for seed in range(SEEDS)])
        errors.append((results.std(axis=0, ddof=1) / results.mean(axis=0)).max())
    slope, intercept = statistics.linear_regression(np.log(sizes).tolist(), np.log(errors).tolist())
    draws = round(math.exp((math.log(PRECISION) - intercept) / slope))
    return draws, results.mean(axis=0), results.std(axis=0, ddof=1) / math.sqrt(SEEDS)


def race(title: str, jobs: dict[str, Job]) -> float:
    """How many times sooner the first job is than the second. They take turns, so that the load falls on both."""
    found = {name: converge(job) for name, job in jobs.items()}
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for seed in range(ROUNDS):
        for name, job in jobs.items():
            start = time.process_time()
            job(found[name][0], seed)
            seconds[name].append(time.process_time() - start)
    print(title)
    for name, (draws, levels, errors) in found.items():
        shown = ", ".join(f"{level:.3f} ± {error:.3f}" for level, error in zip(levels, errors, strict=True))
        print(f"  {name}: {draws:,} draws in {1000 * statistics.median(seconds[name]):.1f} ms; converges to {shown}")
    (_, ours, our_errors), (_, theirs, their_errors) = found.values()
    if (abs(ours - theirs) > 4 * np.hypot(our_errors, their_errors)).any():
        raise SystemExit("the two sides do not converge to the same percentiles")
    first, second = map(statistics.median, seconds.values())
    return second / first


def print_calibration(draws: int = 10_000, seeds: int = 1000) -> None:
    results = [vars(note_model(draws, seed)) for seed in range(seeds)]
    print(f"Stated errors of a note's model, {draws:,} draws, {seeds:,} seeds")
    for name in ("mean", "p5", "p25", "median", "p75", "p95", "above_price"):
        levels, stated = np.array([[result[name], result[f"{name}_error"]] for result in results]).T
        ratio, inside = np.sqrt((stated**2).mean()) / levels.std(), (abs(levels - levels.mean()) < 2 * stated).mean()
        real = levels.std() / levels.mean()
        print(f"  {name}: real {real:.3%}; stated / real {ratio:.2f}; {inside:.0%} of seeds within two stated errors")


def main() -> None:
    times = race("FinanceToolkit's model", {"Delphi": percentiles(same_model), "FinanceToolkit": financetoolkit})
    report(f"{times:.1f} times sooner than FinanceToolkit", "at least 10", times >= 10)
    jobs = {"quasi-random": percentiles(note_model), "plain draws": percentiles(note_model_plainly)}
    times = race("A note's model, of six drivers", jobs)
    print(f"{times:.1f} times sooner than by plain draws")
    print_calibration()


if __name__ == "__main__":
    main()
