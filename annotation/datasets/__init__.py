"""A project's data sets of questions, systems' runs on them, and the table that compares those."""
