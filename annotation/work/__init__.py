"""How participants get tasks, and what becomes of their answers."""
