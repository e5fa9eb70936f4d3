from django.contrib.auth import views as auth
from django.urls import path

urlpatterns = [
    path("account/sign-in/", auth.LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("account/sign-out/", auth.LogoutView.as_view(), name="sign-out"),
]
