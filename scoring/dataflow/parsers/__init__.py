"""Parsers turn what a user says into a program. Each is an adapter in `scoring.systems`."""
