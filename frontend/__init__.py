"""Pages for participants and organizers."""
