"""File formats, statistics and plots, in plain Python with no Django."""
