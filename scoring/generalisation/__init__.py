"""The generalisation table: systems by data sets, in exact match and F1."""
