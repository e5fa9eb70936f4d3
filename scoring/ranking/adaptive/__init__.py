"""Spending judgments where they count: which pairs to hand out, and when to stop."""
