from annotation import jobs
from annotation.bundle.packing import pack
from annotation.fitting import is_unchanged
from annotation.models import Bundle


def make_bundle(running: jobs.Running) -> None:
    study = running.study
    content, basis = pack(study, running.progress)
    with running.finishing():
        if not is_unchanged(study):
            jobs.enqueue(study, "bundle")
            return
        Bundle.objects.filter(study=study).delete()
        Bundle.objects.create(study=study, content=content, **basis)
