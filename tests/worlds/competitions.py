from annotation.competitions import submissions, teams
from annotation.jobs import queue
from annotation.models import User
from tests.competitions import answers, make_phase, send


def _ids(project, owner):
    """A published competition in which the project's owner and a stranger are a team, and have submitted."""
    phase = make_phase(project, slug=f"cup-{project.pk}", terms="", trivial_baseline=True)
    competition = phase.competition
    team = teams.register(competition, owner, accepts_terms=True, team_name="Owls").team
    stranger = User.objects.create(username=f"entrant-{project.pk}", email=f"owl{project.pk}@example.org")
    registration = teams.register(competition, stranger, accepts_terms=True, team_code=team.code)
    submission = send(phase, owner, answers())
    queue.run(submission.job_id)
    submissions.withdraw(submission)  # or its team's members couldn't leave
    return {
        "competition": competition.slug,
        "competition_id": competition.pk,
        "phase_id": phase.pk,
        "submission_id": submission.pk,
        "team_id": team.pk,
        "registration_id": registration.pk,
        "download_id": phase.entrant_file.pk,
    }


def populate(world):
    return {"competitions/": _ids(world.project, world.owner)}
