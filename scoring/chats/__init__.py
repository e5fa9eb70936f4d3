"""Conversations about a passage that people have judged turn by turn (Li, Gao, Goenka and Chen 2021)."""
