"""From an export to its results and report: what the command line runs, as library calls."""

from aspectra.jobs.job import Observer, analyze_reviews, run
from aspectra.jobs.model import Model
from aspectra.jobs.outputs import Outputs

__all__ = ["Model", "Observer", "Outputs", "analyze_reviews", "run"]
