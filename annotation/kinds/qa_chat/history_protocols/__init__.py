"""Scores conversational QA models automatically, under each way of giving them the history."""
