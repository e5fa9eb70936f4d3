"""The parts that most pages are built from. Every template has these tags, without loading them.

A label, title or address may come in several parts, which are joined: {% card "Results of " study.slug %}.
"""

from django import template
from django.forms.utils import flatatt
from django.template.defaultfilters import floatformat
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from frontend.templatetags.text import MISSING, percent, signed

register = template.Library()
Style = int | str  # a number of decimals, or the name of one of these
STYLES = {"signed": signed, "percent": percent}


@register.simple_block_tag
def card(content: SafeString, *title: object, style: str = "") -> SafeString:
    return format_html('<section class="{}"><h2>{}</h2>{}</section>', f"card {style}".strip(), _joined(title), content)


@register.simple_block_tag
def table(content: SafeString, *label: object, style: str = "", id: str | None = None) -> SafeString:
    """On a narrow screen it scrolls sideways, so the keyboard must be able to reach it, under a name."""
    return format_html(
        '<div{} class="table" tabindex="0" role="group" aria-label="{}"><table{}>{}</table></div>',
        flatatt({"id": id}),
        _joined(label),
        flatatt({"class": style or None}),
        content,
    )


@register.simple_tag
def poll(every: str, *address: object, **options: str) -> SafeString:
    """The attributes of an element that htmx replaces again and again. `options` are htmx's, such as `select`."""
    attributes = {"get": _joined(address), "trigger": f"every {every}", **options, "swap": "outerHTML"}
    return format_html_join(" ", 'hx-{}="{}"', attributes.items())


@register.simple_tag
def estimate(found: object, style: Style = 1, unit: str = "") -> SafeString:
    """Its `value`, with its interval beneath if it has one."""
    beneath = format_html("<small>{}</small>", interval(found, style)) if _part(found, "low") is not None else ""
    return format_html("{}{}{}", _number(_part(found, "value"), style), unit, beneath)


@register.filter
def interval(found: object, style: Style = 1) -> str:
    low, high = _part(found, "low"), _part(found, "high")
    return MISSING if low is None else f"{_number(low, style)} to {_number(high, style)}"


def _part(found: object, name: str) -> float | None:
    """Results reach the pages as objects, or as stored JSON."""
    return found[name] if isinstance(found, dict) else getattr(found, name)


def _number(value: float | None, style: Style) -> str:
    return STYLES[style](value) if isinstance(style, str) else floatformat(value, style)


def _joined(parts: tuple[object, ...]) -> SafeString:
    return format_html("{}" * len(parts), *parts)
