"""The parts of Prolific's replies that we use. Any other field is ignored."""

from typing import Annotated

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field

IDENTIFIER_PATTERN = r"^[A-Za-z0-9_-]{1,100}$"
Identifier = Annotated[str, Field(pattern=IDENTIFIER_PATTERN)]
# Prolific types its counts and its sums in cents as floating point.
Whole = Annotated[int, BeforeValidator(lambda n: round(n) if isinstance(n, float) else n), Field(ge=0, lt=2**31)]
Status = Annotated[str, BeforeValidator(lambda status: _one_spelling(str(status or "UNKNOWN")))]
# Participants type these, and one odd character must not fail the whole list.
Entered = Annotated[str, BeforeValidator(lambda text: "".join(filter(str.isprintable, str(text or ""))).strip()[:100])]


def _one_spelling(status: str) -> str:
    return status.upper().replace("_", " ").replace("TIMED OUT", "TIMED-OUT")[:40]


class Code(BaseModel):
    code: Entered = ""


class ListedStudy(BaseModel):
    id: Identifier
    internal_name: str | None = None


class RemoteStudy(ListedStudy):
    status: Status
    external_study_url: str | None = None
    completion_codes: list[Code] | None = None
    reward: Whole
    estimated_completion_time: Whole
    total_available_places: Whole
    is_external_study_url_secure: bool | None = None
    workspace: Identifier | None = None
    project: Identifier | None = None


class RemoteProject(BaseModel):
    workspace: Identifier | None = None


class RemoteSubmission(BaseModel):
    """A row of the list, or a single submission; the two name their fields differently."""

    id: Identifier
    participant: Entered = Field("", validation_alias=AliasChoices("participant_id", "participant"))
    study_id: Identifier | None = None
    parent_study_id: Identifier | None = None  # in a quota or a representative sample
    status: Status = "UNKNOWN"
    code: Entered = Field("", validation_alias=AliasChoices("study_code", "entered_code"))
    time_taken: float | None = None


class Link(BaseModel):
    href: str | None = None


class Links(BaseModel):
    next: Link | None = None


class Page(BaseModel):
    results: list[dict[str, object]]
    links: Links | None = Field(None, alias="_links")

    @property
    def is_last(self) -> bool:
        return self.links is not None and not (self.links.next and self.links.next.href)


class Cost(BaseModel):
    total_cost: Whole


class PreparedBonus(BaseModel):
    id: Identifier
    total_amount: Whole


class KeySet(BaseModel):
    keys: list[dict[str, object]]
