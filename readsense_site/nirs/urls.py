from django.urls import URLPattern

app_name = "nirs"
urlpatterns: list[URLPattern] = []
