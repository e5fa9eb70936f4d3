"""Intervals and tests of QA chats and calendar chats, in seeded simulations with annotators who differ.

python -m benchmarks.chat_coverage [--studies 500]

Two systems are equal, or for the power 1 apart in log odds. An item's conversations go to different annotators.
"""

import argparse

from tests.rigs.chats import SCENES, coverage, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500, help="for each row")
    studies = parser.parse_args().studies
    print("| Kind | Items | Annotators | Hardness, taste | Coverage | False test | Power |\n" + "|---" * 7 + "|")
    for seed, scene in enumerate(SCENES):
        shares = coverage(scene, studies, seed), found(scene, studies, 0, seed), found(scene, studies // 2, 1, seed)
        items = f"{scene.items}" + f", {scene.conversations} times" * (scene.conversations > 1)
        cells = ["QA" if scene.turns > 1 else "Calendar", items, scene.annotators, f"{scene.hardness}, {scene.taste}"]
        print(f"| {' | '.join([*map(str, cells), *(f'{100 * share:.1f}' for share in shares)])} |", flush=True)


if __name__ == "__main__":
    main()
