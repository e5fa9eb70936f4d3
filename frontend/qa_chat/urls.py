from django.urls import path

from frontend.qa_chat import views

urlpatterns = [
    path("studies/<int:study_id>/transcripts/", views.transcript_list, name="study-transcripts"),
    path("studies/<int:study_id>/transcripts/<int:conversation_id>/", views.transcript, name="study-transcript"),
    path("studies/<int:study_id>/transcripts/side-by-side/", views.side_by_side, name="study-side-by-side"),
    path("projects/<int:project_id>/import-conversations/", views.import_file, name="project-import-conversations"),
]
