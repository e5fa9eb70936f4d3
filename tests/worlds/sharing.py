from annotation.models import Bundle


def populate(world):
    Bundle.objects.create(study=world.study, revision=world.study.revision, judgments=1, content=b"CONFIDENTIAL")
    return {}
