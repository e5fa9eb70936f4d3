"""Adaptive pairwise studies, and the planner of any pairwise study."""
