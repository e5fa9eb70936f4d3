"""What the kinds that make questions and answers share. It is no kind itself."""
