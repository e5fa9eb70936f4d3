"""Recruiting and paying through Prolific."""
