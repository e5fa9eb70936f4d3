from annotation import playground, systems


def populate(world):
    system = systems.add(world.project, "CONFIDENTIAL-system", "lexical", {})
    playground.start(system, world.owner, "A CONFIDENTIAL passage.")
    return {r"projects/<int:project_id>/systems/": {"system_id": system.pk}}
