"""Version 1. Paths and keys may be added, but none is ever renamed or removed."""

from django.urls import include, path

from annotation.api import checks, files, items, progress, projects, public, raters, results, studies, tokens
from annotation.api.base import UnknownPath

project = [
    path("", projects.Project.as_view()),
    path("leave/", projects.Departure.as_view()),
    path("studies/", studies.Studies.as_view()),
    path("studies/check/", studies.DryRun.as_view()),
    path("members/", projects.Members.as_view()),
    path("members/<int:member_id>/", projects.Member.as_view()),
    path("invitations/", projects.Invitations.as_view()),
    path("invitations/<int:invitation_id>/", projects.Invitation.as_view()),
]
study = [
    path("", studies.Study.as_view()),
    path("study.yaml", studies.StudyFile.as_view()),
    path("files/", files.Files.as_view()),
    path("files/<path:name>", files.OneFile.as_view()),
    path("columns/", files.Columns.as_view()),
    path("checks/", checks.Checks.as_view()),
    path("checks/drafts/", checks.Drafts.as_view()),
    path("checks/<int:index>/", checks.OneCheck.as_view()),
    path("preview/", checks.Preview.as_view()),
    path("rehearse/", studies.Rehearsal.as_view()),
    path("launch/", studies.Launch.as_view()),
    path("pause/", studies.Pause.as_view()),
    path("close/", studies.Close.as_view()),
    path("clone/", studies.Clone.as_view()),
    path("progress/", progress.Progress.as_view()),
    path("jobs/", progress.Jobs.as_view()),
    path("jobs/<int:job_id>/", progress.Job.as_view()),
    path("log/", progress.Log.as_view()),
    path("personal-links/", raters.PersonalLinks.as_view()),
    path("raters/", raters.Raters.as_view()),
    path("raters/<slug:pseudonym>/", raters.Rater.as_view()),
    path("raters/<slug:pseudonym>/answers/", raters.RaterAnswers.as_view()),
    path("raters/<slug:pseudonym>/exclude/", raters.Exclusion.as_view()),
    path("raters/<slug:pseudonym>/reinstate/", raters.Reinstatement.as_view()),
    path("raters/<slug:pseudonym>/erase/", raters.Erasure.as_view()),
    path("items/", items.Items.as_view()),
    path("items/<int:item_id>/", items.Item.as_view()),
    path("items/<int:item_id>/answers/", items.ItemAnswers.as_view()),
    path("results/", results.Results.as_view()),
    path("results/refit/", results.Refit.as_view()),
    path("results/files/<str:name>", results.ResultFile.as_view()),
    path("export/", results.Export.as_view()),
    path("downloads/<str:name>", results.Download.as_view()),
]
taking_part = [
    path("", public.Door.as_view()),
    path("enter/", public.Entry.as_view()),
    path("me/", public.Me.as_view()),
    path("me/consent/", public.Consent.as_view()),
    path("me/start/", public.Start.as_view()),
    path("me/tasks/<slug:task>/answer/", public.Answer.as_view()),
    path("me/stop/", public.Stop.as_view()),
    path("me/finish/", public.Finish.as_view()),
    path("me/carry-on/", public.CarryOn.as_view()),
]
urlpatterns = [
    path("projects/", projects.Projects.as_view()),
    path("projects/<int:project_id>/", include(project)),
    path("invitations/accept/", projects.Acceptance.as_view()),
    path("studies/<int:study_id>/", include(study)),
    path("", include("annotation.api.prolific")),
    path("tokens/", tokens.Tokens.as_view()),
    path("tokens/<slug:key>/", tokens.Token.as_view()),
    path("public/studies/<slug:link>/", include(taking_part)),
    path("<path:unknown>", UnknownPath.as_view()),
]
for _name in (
    "competitions",
    "datasets",
    "protocols",
    "study_metrics",
    "planning",
    "systems",
    "calendars",
    "qa_chat",
    "questions",
    "sharing",
):
    try:
        urlpatterns.insert(0, path("", include(f"annotation.api.{_name}")))
    except Exception as _error:  # UNFINISHED: include them plainly once every part exists
        if not (isinstance(_error, ModuleNotFoundError) and _error.name in f"annotation.api.{_name}"):
            print(f"The routes of {_name} are left out: {_error!r}", file=__import__("sys").stderr)
