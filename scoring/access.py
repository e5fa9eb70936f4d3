"""What a model's settings may reach. On a server only the operator can widen this; a command's user has it all."""

import re
from dataclasses import dataclass
from pathlib import Path

from scoring.errors import InputError

HUB_NAME = re.compile(r"[A-Za-z0-9][\w.-]*(/[A-Za-z0-9][\w.-]*)?", re.ASCII)


@dataclass(frozen=True)
class Access:
    private_network: bool = False
    local_folders: bool = False
    python_code: bool = False

    def check_model(self, name: str) -> None:
        # transformers prefers a folder to the hub's model of the same name.
        if not self.local_folders and not (HUB_NAME.fullmatch(name) and len(name) < 200 and not Path(name).exists()):
            raise InputError(
                f"{name[:80]!r} is not the name of a model on the Hugging Face hub, such as owner/model. To load a "
                "folder on the server, ask its operator to add local-folders to JURYROOM_ALLOW."
            )


EVERYTHING = Access(private_network=True, local_folders=True, python_code=True)
