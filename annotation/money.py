from decimal import Decimal


def to_cents(amount: Decimal) -> int:
    return int(amount * 100)


def from_cents(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def in_words(cents: int, currency: str) -> str:
    return f"{from_cents(cents):,} {currency}"
