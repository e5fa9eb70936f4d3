import secrets

# Without 0, 1, I, L and O, which people confuse when they type a code.
CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def new_token() -> str:
    """An unguessable identifier that says nothing about what it names."""
    return secrets.token_hex(16)


def new_pseudonym() -> str:
    return f"rater-{secrets.token_hex(5)}"


def new_completion_code() -> str:
    return "C" + "".join(secrets.choice(CODE_ALPHABET) for _ in range(7))
