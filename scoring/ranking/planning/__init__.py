"""How many judgments a study needs."""
