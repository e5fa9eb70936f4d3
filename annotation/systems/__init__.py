"""A project's live models, and conversations with them."""
