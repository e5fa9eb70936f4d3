"""The Grow tab: what to add to a launched study, what that costs, and confirming it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotation.errors import DefinitionError
from annotation.growth import adding, pricing
from annotation.growth.changes import Uploads, Wanted, why_not
from annotation.jobs import queue
from annotation.models import Growth, Role, Study
from annotation.studies.offers import Offer
from frontend.studies.growth_forms import GrowthForm, criterion_form
from frontend.web.access import OrganizerRequest, study_page
from frontend.web.pages import study_template
from scoring.errors import InputError


@study_page("grow/", "study-grow", get=Role.VIEWER, post=Role.EDITOR)
def grow(request: OrganizerRequest, study: Study) -> HttpResponse:
    sent, is_criterion = request.POST if request.method == "POST" else None, "criterion" in request.POST
    form = GrowthForm(study, *(() if is_criterion or sent is None else (sent, request.FILES)))
    asking = criterion_form(study, sent if is_criterion else None)
    try:
        if form.is_valid():
            return _priced(study, form.wanted(), form.uploads())
        if asking and asking.is_valid():
            return _priced(study, Wanted.model_validate({"criterion": asking.settings()}), Uploads())
    except InputError as error:
        refused = asking if asking and is_criterion else form
        for path, message in error.problems if isinstance(error, DefinitionError) else [((), str(error))]:
            # A problem in the files may be any of several fields', and its message names the file.
            fields = [str(step) for step in path if step in refused.fields and step != "systems"]
            refused.add_error(fields[-1] if fields else None, message)
    if form.is_bound:
        form.keep_uploads()
    made = study.growths.exclude(state=Growth.State.PROPOSED).order_by("number")
    return study_template(
        request,
        study,
        "growth/choices",
        form=form,
        criterion_form=asking,
        refusal=why_not(study),
        made=[(growth, Offer.model_validate(growth.offer).in_words(past=True)) for growth in made],
    )


def _priced(study: Study, wanted: Wanted, uploads: Uploads) -> HttpResponse:
    return redirect("study-growth", study.pk, pricing.propose(study, wanted, uploads, wait=False).pk)


@study_page("grow/<int:growth_id>/", "study-growth", get=Role.VIEWER, post=Role.EDITOR)
def offer(request: OrganizerRequest, study: Study, growth_id: int) -> HttpResponse:
    growth = get_object_or_404(study.growths, pk=growth_id)
    if not growth.offer:
        response = study_template(request, study, "growth/pricing", job=(job := pricing.job_for(growth)))
        if job.pending:
            response["Refresh"] = 2
        return response
    offered = Offer.model_validate(growth.offer)
    if request.method == "POST":
        adding.confirm(growth, request.user, wait=False)
        if growth.state == Growth.State.DONE:
            messages.success(request, f"You {offered.in_words(past=True)}. Every judgment so far is kept.")
        return redirect("study", study.pk)
    return study_template(
        request, study, "growth/offer", growth=growth, offer=offered, job=queue.latest(study, adding.JOB)
    )
