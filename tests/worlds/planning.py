from annotation.kinds.pairwise.adaptive import planner
from annotation.models import Job
from annotation.models.adaptive import PowerCurve
from scoring.ranking.planning.planner import make_plan
from scoring.ranking.planning.terms import Wishes


def populate(world):
    wishes = Wishes(systems=3, items=200)
    forecast = planner.ask(world.study, wishes)
    Job.objects.filter(pk=forecast.job_id).update(state="done")
    forecast.plan = make_plan(wishes).model_dump(mode="json")
    forecast.save()
    PowerCurve.objects.create(forecast=forecast, file_format="svg", content=b"<svg/>")
    return {r"plan/power": {"file_format": "svg"}}
