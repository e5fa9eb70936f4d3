"""Ways to read and write the database that keep raters from waiting."""
