from annotation.models.access import Invitation, Membership, Project, Role, User
from annotation.models.background import Job, Report, ReportFile
from annotation.models.data import Dataset, Item, Output, Run, System
from annotation.models.people import Enrolment, Participant
from annotation.models.prolific import Bonus, BonusPayment, ProlificAccount, ProlificStudy, ProlificSubmission
from annotation.models.studies import Entrant, Event, SourceFile, Study
from annotation.models.work import Assignment, Comparison, Task

__all__ = [
    "Assignment",
    "Bonus",
    "BonusPayment",
    "Comparison",
    "Dataset",
    "Enrolment",
    "Entrant",
    "Event",
    "Invitation",
    "Item",
    "Job",
    "Membership",
    "Output",
    "Participant",
    "Project",
    "ProlificAccount",
    "ProlificStudy",
    "ProlificSubmission",
    "Report",
    "ReportFile",
    "Role",
    "Run",
    "SourceFile",
    "Study",
    "System",
    "Task",
    "User",
]
