"""From pairwise votes to rankings."""
