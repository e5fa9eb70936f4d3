from django.conf import settings

from annotation.studies.definition import Pay


def hourly_rate(pay: Pay, seconds: float | None) -> float | None:
    """What the reward comes to by the hour, for someone who takes this long."""
    return float(pay.reward) * 3600 / seconds if pay.reward and seconds else None


def minimum_hourly_rate(currency: str) -> float:
    return settings.MINIMUM_HOURLY_PAY[currency]


def planned_pay_warning(pay: Pay) -> str | None:
    rate, least = hourly_rate(pay, pay.minutes and pay.minutes * 60), minimum_hourly_rate(pay.currency)
    if rate is None or rate >= least:
        return None
    return (
        f"The reward comes to {rate:.2f} {pay.currency} an hour, under the minimum of {least:.2f}. "
        "Raise the reward, or ask for fewer tasks."
    )
