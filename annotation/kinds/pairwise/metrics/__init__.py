"""Scores a pairwise study's systems, and tests the metrics against its votes."""
