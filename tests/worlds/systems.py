from annotation.systems import catalogue, playground


def populate(world):
    system = catalogue.add(world.project, "CONFIDENTIAL-system", "lexical", {})
    playground.start(system, world.owner, "A CONFIDENTIAL passage.")
    return {r"projects/<int:project_id>/systems/": {"system_id": system.pk}}
