"""Organizers, their projects and their credentials."""
