"""How the organizer's pages present each study kind."""

import importlib
import logging

from annotation.kinds import KINDS
from frontend.kinds.base import KindPages

KIND_PAGES: dict[str, KindPages] = {}
for _name in KINDS:
    try:
        KIND_PAGES[_name] = importlib.import_module(f"frontend.kinds.{_name.replace('-', '_')}").PAGES
    except Exception as _error:  # UNFINISHED: import them plainly once every kind exists
        logging.getLogger(__name__).warning("The pages of %s are left out: %r", _name, _error)
