"""DataFlow calendar programs: their syntax, their execution, and execution accuracy (DFEE, He et al. 2023)."""
