"""Competitions: the organizers' paths are under their project, and the entrants' under `competitions/`."""

from django.urls import URLPattern, URLResolver, include, path

from annotation.api.competitions import entrants, organizers, phases

_phase = [
    path("", phases.OnePhase.as_view()),
    path("data/", phases.GoldData.as_view()),
    path("baselines/", phases.Baselines.as_view()),
    path("submissions/", phases.Submissions.as_view()),
    path("rescore/", phases.Rescoring.as_view()),
    path("leaderboard/", phases.Leaderboard.as_view()),
    path("leaderboard/export/", phases.LeaderboardFile.as_view()),
    path("tests/", phases.PairedTests.as_view()),
    path("study/", phases.HumanEvaluation.as_view()),
    path("shown-study/", phases.ShownHumanEvaluation.as_view()),
]
_organizing: list[URLPattern | URLResolver] = [
    path("", organizers.OneCompetition.as_view()),
    path("publish/", organizers.Publication.as_view()),
    path("unpublish/", organizers.Unpublication.as_view()),
    path("files/", organizers.TrainingFiles.as_view()),
    path("files/<int:download_id>/", organizers.TrainingFile.as_view()),
    path("teams/", organizers.Teams.as_view()),
    path("teams/<int:team_id>/", organizers.OneTeam.as_view()),
    path("registrations/<int:registration_id>/", organizers.TeamMember.as_view()),
    path("phases/", phases.Phases.as_view()),
    path("phases/<int:phase_id>/", include(_phase)),
    path("submissions/<int:submission_id>/file/", phases.SubmittedFile.as_view()),
    path("submissions/<int:submission_id>/items/", phases.PerItem.as_view()),
    path("submissions/<int:submission_id>/retry/", phases.Retry.as_view()),
    path("submissions/<int:submission_id>/withdraw/", phases.Withdrawal.as_view()),
]
_entering = [
    path("", entrants.OneCompetition.as_view()),
    path("team/", entrants.OwnTeam.as_view()),
    path("team/accept-terms/", entrants.Terms.as_view()),
    path("files/<int:download_id>/", entrants.Download.as_view()),
    path("phases/<int:phase_id>/submissions/", entrants.Submissions.as_view()),
    path("phases/<int:phase_id>/leaderboard/", entrants.Leaderboard.as_view()),
    path("submissions/<int:submission_id>/", entrants.OneSubmission.as_view()),
    path("submissions/<int:submission_id>/choose/", entrants.Choice.as_view()),
    path("submissions/<int:submission_id>/retry/", entrants.Retry.as_view()),
]
urlpatterns = [
    path("projects/<int:project_id>/competitions/", organizers.Competitions.as_view()),
    path("projects/<int:project_id>/competitions/from-dataset/", organizers.FromDataset.as_view()),
    path("projects/<int:project_id>/competitions/<int:competition_id>/", include(_organizing)),
    path("competitions/", entrants.Competitions.as_view()),
    path("competitions/<slug:competition>/", include(_entering)),
]
