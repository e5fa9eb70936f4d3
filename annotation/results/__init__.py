"""A study's progress, results, exports and report."""
