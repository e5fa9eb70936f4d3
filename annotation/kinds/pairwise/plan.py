"""From a definition and its files to a summary of the work, and then to rows."""

import hashlib
import json
import math
from collections import Counter
from dataclasses import asdict, dataclass

from annotation import slots
from annotation.adaptive import steering
from annotation.errors import DefinitionError
from annotation.kinds.base import Locate, Summary
from annotation.kinds.pairwise.checks import PlannedCheck, planned_checks
from annotation.kinds.pairwise.definition import TEACHER_TEST, PairwiseDefinition
from annotation.kinds.pairwise.design import PlannedTask, plan_tasks
from annotation.kinds.pairwise.material import Content, Material, name_some, read_material
from annotation.kinds.planning import is_named
from annotation.models import Dataset, Entrant, Item, Output, Run, Study, System, Task
from annotation.models.adaptive import Steering
from scoring.corpus import Dialogue
from scoring.ranking.adaptive.terms import FEWEST_TO_STOP, MOST_SYSTEMS
from scoring.wording import counted


@dataclass(frozen=True)
class PairwisePlan:
    definition: PairwiseDefinition
    material: Material
    tasks: list[PlannedTask]
    checks: list[PlannedCheck]
    summary: Summary

    def store(self, study: Study) -> None:
        study.dataset = Dataset.objects.create(project=study.project, name=study.slug)
        Item.objects.bulk_create(_item(study.dataset, dialogue) for dialogue in self.material.dialogues.values())
        Steering.objects.filter(study=study).delete()
        if self.definition.goal:
            steering.begin(study, self.summary.judgments, len(self.summary.systems))
        self.store_systems(study, list(self.material.outputs))
        self._store_checks(study)

    def store_systems(self, study: Study, names: list[str]) -> None:
        """Enter these systems, with their outputs and the tasks that they are in."""
        assert study.dataset
        items = {item.key: item for item in study.dataset.items.defer("dialogue")}
        for name in names:
            system, _ = System.objects.get_or_create(project=study.project, name=name)
            run = Run.objects.create(system=system, dataset=study.dataset)
            Entrant.objects.create(study=study, run=run)
            Output.objects.bulk_create(
                _output(run, items[key], each) for key, each in self.material.outputs[name].items()
            )
        stored = Output.objects.filter(run__entrants__study=study).values_list("run__system__name", "item__key", "pk")
        outputs = {(name, key): pk for name, key, pk in stored}
        entering = set(names)
        planned = [task for task in self.tasks if task.first in entering or task.second in entering]
        pairs = steering.add_pairs(study, (task.pair for task in planned)) if self.definition.goal else {}
        tasks = [
            Task(
                study_id=study.pk,
                item_id=items[task.item].pk,
                first_id=outputs[task.first, task.item],
                second_id=outputs[task.second, task.item],
                pair=pairs.get(task.pair),
                block=task.block,
            )
            for task in planned
        ]
        slots.open_tasks(tasks, self.definition)

    def _store_checks(self, study: Study) -> None:
        if not self.checks:
            return
        # A dataset of their own keeps checks out of anything that is computed on the study's items.
        dataset = Dataset.objects.create(project=study.project, name=f"{study.slug} checks")
        for check in self.checks:
            item = _item(dataset, check.dialogue)
            item.save()
            first, second = Output.objects.bulk_create([_output(None, item, side) for side in check.sides])
            Task.objects.create(
                study=study, role=check.role, item=item, first=first, second=second, feedback=check.feedback
            )


def plan_study(definition: PairwiseDefinition, locate: Locate) -> PairwisePlan:
    material = read_material(definition, locate)
    anchor = definition.teacher if definition.design == "against-teacher" else None
    if anchor is not None and anchor not in material.outputs:
        advice = f"Set teacher to one of {name_some(material.outputs, 20)}, or use all-pairs."
        raise DefinitionError([(("design",), f"No system is called {anchor!r}. {advice}")])
    tasks = plan_tasks(list(material.dialogues), material.outputs, anchor, definition.seed)
    if not tasks:
        found = name_some(material.outputs) or "none"
        message = f"A comparison needs two systems with an item in common; found: {found}. Add a system's file."
        raise DefinitionError([(("systems",), message)])
    if definition.goal:
        _check_steerable(material, tasks)
    checks = planned_checks(definition, material)
    return PairwisePlan(definition, material, tasks, checks, _summarise(definition, material, tasks, checks))


def _check_steerable(material: Material, tasks: list[PlannedTask]) -> None:
    if len(material.outputs) > MOST_SYSTEMS:
        message = f"An adaptive study takes at most {MOST_SYSTEMS} systems. Remove some, or remove the goal."
        raise DefinitionError([(("goal",), message)])
    pairs, linked = {task.pair for task in tasks}, set(tasks[0].pair)
    while more := {name for pair in pairs if linked.intersection(pair) for name in pair} - linked:
        linked |= more
    if apart := [name for name in material.outputs if name not in linked]:
        message = (
            f"No chain of comparisons links {name_some(apart)} to {tasks[0].first}, so the goal can't be reached. "
            "Give the systems items in common."
        )
        raise DefinitionError([(("goal",), message)])


def _summarise(
    definition: PairwiseDefinition, material: Material, tasks: list[PlannedTask], checks: list[PlannedCheck]
) -> Summary:
    per_item = Counter(task.item for task in tasks)
    slots_in_all = len(tasks) * definition.ratings_per_task
    judgments = min(slots_in_all, definition.budget or slots_in_all)
    available = len(tasks) if definition.repeat_items else len(per_item)
    per_rater = min(available, definition.tasks_per_rater or available)
    rivals = 1 if definition.repeat_items else max(per_item.values())
    raters = max(1 if definition.goal else rivals * definition.ratings_per_task, math.ceil(judgments / per_rater))
    return Summary(
        files=material.files,
        display="conversations" if material.whole_conversations else "responses",
        systems=list(material.outputs),
        items=len(per_item),
        tasks=len(tasks),
        checks=len(checks),
        judgments=judgments,
        votes=judgments * len(definition.criteria),
        tasks_per_rater=available,
        raters=raters,
        warnings=[
            *material.warnings,
            *_doubts(definition, material, tasks),
            *_giveaways(definition, material),
            *(_steering_doubts(definition, slots_in_all, len(per_item), raters) if definition.goal else ()),
        ],
    )


def _doubts(definition: PairwiseDefinition, material: Material, tasks: list[PlannedTask]) -> list[str]:
    outputs, doubts = material.outputs, []
    if same := [task for task in tasks if outputs[task.first][task.item] == outputs[task.second][task.item]]:
        examples = name_some((f"{task.first} and {task.second} on {task.item}" for task in same), 3)
        doubts.append(f"Some tasks show the same text on both sides: {examples}.")
    if material.whole_conversations and definition.criteria == TEACHER_TEST:
        doubts.append(
            "The criteria are those of the teacher test. For small talk, choose from engaging, human, "
            "interesting and knowledge, or write your own."
        )
    return doubts


def _steering_doubts(definition: PairwiseDefinition, slots_in_all: int, items: int, raters: int) -> list[str]:
    doubts = []
    if definition.budget and definition.budget >= slots_in_all:
        doubts.append(
            f"The tasks take only {slots_in_all:,} judgments in all, so the study can't spend more than that. "
            "Allow more raters for each task, to give steering room on the close pairs."
        )
    if definition.stop_early and items < FEWEST_TO_STOP:
        doubts.append(f"With fewer than {FEWEST_TO_STOP} items, the study stops only when its budget is spent.")
    elif definition.stop_early and raters < 3 * FEWEST_TO_STOP:
        doubts.append(
            f"As few as {counted(raters, 'rater')} could spend the whole budget, and the study can't stop early until "
            f"{FEWEST_TO_STOP} have answered. Set fewer tasks for each rater."
        )
    return doubts


def _giveaways(definition: PairwiseDefinition, material: Material) -> list[str]:
    """Places where the organizer's or a system's own words would tell raters which system they are judging."""
    shown = [definition.title, definition.consent, definition.instructions]
    shown += [criterion.question for criterion in definition.criteria]
    found = []
    for name, contents in material.outputs.items():
        if name == definition.teacher:
            continue
        if is_named(name, shown):
            found.append(f"The title, consent, instructions or a question names {name}, and raters will see it.")
        if keys := [key for key, content in contents.items() if is_named(name, [_own_words(content)])]:
            found.append(f"{name} says its own name in {name_some(keys)}, and raters will see it.")
    return found


def _own_words(content: Content) -> str:
    return content if isinstance(content, str) else " ".join(line.text for line in content if line.judged)


def _item(dataset: Dataset, dialogue: Dialogue) -> Item:
    turns = [asdict(utterance) for utterance in dialogue.utterances]
    return Item(dataset=dataset, key=dialogue.id, dialogue=turns, responder=dialogue.responder)


def _output(run: Run | None, item: Item, content: Content) -> Output:
    output = Output(run=run, item=item, length=len(_own_words(content)))
    if isinstance(content, str):
        output.text = content
    else:
        output.conversation = [asdict(line) for line in content]
        output.digest = hashlib.blake2s(json.dumps(output.conversation).encode(), digest_size=16).hexdigest()
    return output
