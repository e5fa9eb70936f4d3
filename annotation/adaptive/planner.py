"""Plans a study in the background."""
