from django.urls import include, path

from frontend.prolific import paying, setup

study_pages = [
    path("", setup.overview, name="prolific"),
    path("draft/", setup.draft, name="prolific-draft"),
    path("link/", setup.link, name="prolific-link"),
    path("publish/", setup.publish, name="prolific-publish"),
    path("sync/", setup.sync_now, name="prolific-sync"),
    path("list/", setup.check_list, name="prolific-list"),
    path("approve/", paying.approve, name="prolific-approve"),
    path("bonuses/", paying.new_bonus, name="prolific-new-bonus"),
    path("bonuses/<int:payment_id>/", paying.bonus, name="prolific-bonus"),
]
urlpatterns = [
    path("projects/<int:project_id>/prolific-token/", setup.token, name="prolific-token"),
    path("studies/<int:study_id>/recruit/prolific/", include(study_pages)),
]
