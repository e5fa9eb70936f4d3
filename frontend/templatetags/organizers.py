from typing import Any

from django import template
from django.urls import reverse

register = template.Library()
TABS = {
    "study": "Overview",
    "study-data": "Data",
    "study-settings": "Settings",
    "study-checks": "Checks",
    "study-recruit": "Recruit",
    "study-raters": "Raters",
    "study-items": "Items",
    "study-results": "Results",
    "study-log": "Log",
}


@register.simple_tag(takes_context=True)
def study_tabs(context: template.Context) -> list[dict[str, Any]]:
    request, study = context["request"], context["study"]
    hidden = [] if request.may_edit and not study.simulated else ["study-recruit"]
    urls = {name: reverse(name, args=[study.pk]) for name in TABS if name not in hidden}
    current = max((url for url in urls.values() if request.path.startswith(url)), key=len)
    return [{"label": TABS[name], "url": url, "current": url == current} for name, url in urls.items()]


@register.filter
def win_rows(criterion: dict[str, Any]) -> list[tuple[str, list[dict[str, Any] | None]]]:
    """A criterion's win matrix, as each system's row of cells."""
    names = [system["system"] for system in criterion["systems"]]
    cells = {(cell["system"], cell["opponent"]): cell for cell in criterion["wins"]}
    return [(name, [cells.get((name, other)) for other in names]) for name in names]


@register.filter
def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"
