"""Shared tasks: phases, teams, submissions, leaderboards, and the top systems sent on to raters."""
