"""Simulations, scripted raters and servers, for the tests and the benchmarks alike."""
