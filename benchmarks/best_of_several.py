"""How often a team's best submission beats an equal system's only one: python -m benchmarks.best_of_several"""

from tests.rigs.best_of_several import SEEDS, false_wins

if __name__ == "__main__":
    for number in (1, 2, 3, 10):
        print(f"Best of {number}:", {way: f"{share:.1%}" for way, share in false_wins(number, SEEDS).items()})
