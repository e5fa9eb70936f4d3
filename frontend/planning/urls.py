from django.urls import path

from frontend.planning import views

urlpatterns = [
    path("studies/<int:study_id>/plan/", views.plan, name="study-plan"),
    path("studies/<int:study_id>/plan/apply/", views.apply, name="study-apply-plan"),
    path("studies/<int:study_id>/plan/power.<slug:file_format>", views.curve, name="study-power-curve"),
    path("studies/<int:study_id>/plan/systems/", views.add_systems, name="study-add-systems"),
]
