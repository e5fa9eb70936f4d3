"""What a paper's methods owe their reader about the results, in every kind of study."""

from typing import Any

from annotation.models import Study
from scoring.wording import counted, joined


def caveats_text(study: Study, results: dict[str, Any]) -> str:
    warnings = results["analysis"].get("warnings", [])
    listed = f"The analysis gave {counted(len(warnings), 'warning')}. {' '.join(warnings)}" if warnings else ""
    return " ".join(filter(None, [_flagged(study, results["raters"]), listed]))


def _flagged(study: Study, checks: list[dict[str, Any]]) -> str:
    excluded = set(study.enrolments.filter(excluded=True).values_list("participant__pseudonym", flat=True))
    flagged = [check for check in checks if check["flags"] and check["rater"] not in excluded]
    if not flagged:
        return ""
    flags = joined(sorted({flag for check in flagged for flag in check["flags"]}))
    return f"The results include the work of {counted(len(flagged), 'rater')} whom automatic checks flagged ({flags})."
