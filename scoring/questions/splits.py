"""Deals whole articles into training, development and test splits."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence

from scoring.qa import Passage
from scoring.questions.matching import wording


def split_by_article(passages: Sequence[Passage], shares: Mapping[str, float], seed: int) -> dict[str, str]:
    """Each passage's split, by its id. The shares are of passages, as nearly as whole articles allow.

    Questions play no part, so an article stays in its split as a study goes on, and in every later round.
    """
    article_of = {passage.id: wording(passage.article) or passage.article or f"#{passage.id}" for passage in passages}
    sizes = Counter(article_of.values())
    wanted = {name: share for name, share in shares.items() if share > 0}
    held = dict.fromkeys(wanted, 0)
    split_of = {}
    for article in sorted(sizes, key=lambda title: hashlib.sha256(f"{seed}:{title}".encode()).digest()):
        # The one that is furthest behind its share. So each gets an article before any gets a second.
        name = min(wanted, key=lambda each: (held[each] / wanted[each], -wanted[each]))
        split_of[article] = name
        held[name] += sizes[article]
    return {passage: split_of[article] for passage, article in article_of.items()}
