"""What an organizer sets up, and what a kind of study must provide."""
