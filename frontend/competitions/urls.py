from django.urls import URLPattern, URLResolver, include, path

from frontend.competitions import entrants, organizers, phases, public

public_pages = [
    path("", public.overview, name="competition"),
    path("files/<int:download_id>/", public.file, name="competition-file"),
    path("register/", entrants.register, name="competition-register"),
    path("team/", entrants.team, name="competition-team"),
    path("team/accept-terms/", entrants.accept_terms, name="competition-accept-terms"),
    path("team/leave/", entrants.leave, name="competition-leave"),
    path("phases/<int:phase_id>/", public.leaderboard, name="competition-board"),
    path("phases/<int:phase_id>/leaderboard.<slug:file_format>", public.board_file, name="competition-board-file"),
    path("phases/<int:phase_id>/submit/", entrants.submit, name="competition-submit"),
    path("submissions/<int:submission_id>/choose/", entrants.choose, name="competition-choose"),
    path("submissions/<int:submission_id>/retry/", entrants.retry, name="competition-retry"),
]
phase_pages = [
    path("", phases.board, name="manage-phase"),
    path("leaderboard.<slug:file_format>", phases.board_file, name="manage-phase-file"),
    path("submissions/", phases.submission_list, name="manage-submissions"),
    path("tests/", phases.paired_tests, name="manage-tests"),
    path("settings/", phases.settings, name="manage-phase-settings"),
    path("data/", phases.replace_data, name="manage-phase-data"),
    path("baselines/", phases.add_baseline, name="manage-baselines"),
    path("rescore/", phases.rescore, name="manage-rescore"),
    path("study/", phases.send_to_raters, name="manage-send-to-raters"),
    path("shown-study/", phases.choose_study, name="manage-choose-study"),
    path("delete/", phases.delete, name="manage-delete-phase"),
]
organizer_pages: list[URLPattern | URLResolver] = [
    path("", organizers.overview, name="manage-competition"),
    path("settings/", organizers.settings, name="manage-settings"),
    path("publish/", organizers.publish, name="manage-publish"),
    path("delete/", organizers.delete, name="manage-delete"),
    path("files/", organizers.add_training_file, name="manage-add-file"),
    path("files/<int:download_id>/remove/", organizers.remove_training_file, name="manage-remove-file"),
    path("teams/", organizers.team_list, name="manage-teams"),
    path("teams/<int:team_id>/exclude/", organizers.exclude_team, name="manage-exclude-team"),
    path("registrations/<int:registration_id>/remove/", organizers.remove_member, name="manage-remove-entrant"),
    path("phases/", phases.new, name="manage-new-phase"),
    path("phases/<int:phase_id>/", include(phase_pages)),
    path("submissions/<int:submission_id>/file/", phases.submitted_file, name="manage-submitted-file"),
    path("submissions/<int:submission_id>/items.csv", phases.per_item, name="manage-per-item"),
    path("submissions/<int:submission_id>/retry/", phases.retry, name="manage-retry"),
    path("submissions/<int:submission_id>/withdraw/", phases.withdraw, name="manage-withdraw"),
]
project_pages: list[URLPattern | URLResolver] = [
    path("", organizers.competition_list, name="project-competitions"),
    path("from-dataset/", organizers.from_dataset, name="competition-from-dataset"),
    path("<int:competition_id>/", include(organizer_pages)),
]
urlpatterns = [
    path("competitions/", public.competition_list, name="competitions"),
    path("competitions/<slug:competition>/", include(public_pages)),
    path("projects/<int:project_id>/competitions/", include(project_pages)),
]
