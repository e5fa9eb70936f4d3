"""The functions of the calendar language. Importing this package registers them."""

from scoring.dataflow.functions import actions, clock, constraints, dates, dialogue, holidays, people, ranges, searches

__all__ = ["actions", "clock", "constraints", "dates", "dialogue", "holidays", "people", "ranges", "searches"]
