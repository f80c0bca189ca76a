"""One map for all work over many tickers or dates: in this process, on local processes, or on a Dask cluster."""

from delphi.batch.driver import Central, at_driver, caller, in_worker
from delphi.batch.workers import Jobs, Outcome, Workers

__all__ = ["Central", "Jobs", "Outcome", "Workers", "at_driver", "caller", "in_worker"]
