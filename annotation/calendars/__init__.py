"""Calendar agents: conversations, the playground, and the benchmark."""
