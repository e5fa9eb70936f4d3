class InputError(Exception):
    """Something that a person gave us is wrong. The message names the place and the remedy."""
