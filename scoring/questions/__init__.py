"""Statistics of studies in which people write questions and select answers."""
