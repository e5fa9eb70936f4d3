"""A study's report as one download, and the public link to its results."""
