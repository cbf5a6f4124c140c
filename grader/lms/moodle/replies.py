"""What is read of Moodle's replies, under Moodle's own names. Any other shape is refused."""

from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, BeforeValidator, Field

Time = Annotated[int, BeforeValidator(lambda value: value or 0), Field(ge=0, le=2**34)]
# With a bound on its length, a text is also refused if it is not Unicode.
Text = Annotated[str, Field(max_length=2**26), BeforeValidator(lambda value: value or "")]


def _at(*path: Any, default: Any = ...) -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class File(BaseModel):
    filepath: Text = "/"
    filename: Text
    filesize: int
    fileurl: Text
    timemodified: Time = 0

    @property
    def path(self) -> str:
        return self.filepath + self.filename


class Upload(BaseModel):
    itemid: int | None = None


class _Area(BaseModel):
    files: list[File] = []


class Plugin(BaseModel):
    type: str
    fileareas: list[_Area] = []
    text: Text = _at("editorfields", 0, "text", default="")

    @property
    def files(self) -> list[File]:
        return [file for area in self.fileareas for file in area.files]


class Attempt(BaseModel):
    userid: int
    groupid: int = 0
    attemptnumber: int
    timemodified: Time
    status: str
    plugins: list[Plugin] = []


class Grade(BaseModel):
    userid: int
    attemptnumber: int
    grade: Annotated[float, BeforeValidator(lambda value: -1 if value in ("", None) else value)]


class Feedback(BaseModel):
    """What one student has on one attempt."""

    attemptnumber: int
    submission: Attempt | None = None
    grade: Grade | None = None
    feedbackplugins: list[Plugin] = []

    @property
    def points(self) -> float | None:
        return self.grade.grade if self.grade and self.grade.grade >= 0 else None

    def plugin(self, kind: str) -> Plugin:
        return next((p for p in self.feedbackplugins if p.type == kind), Plugin(type=kind))


class Status(BaseModel):
    previousattempts: list[Feedback] = []
    grade: Grade | None = _at("feedback", "grade", default=None)
    plugins: list[Plugin] = _at("feedback", "plugins", default=[])
    in_gradebook: Text = _at("feedback", "gradefordisplay", default="")


class Participant(BaseModel):
    id: int
    fullname: Text = ""
    email: Text = ""
    username: Text = ""
    idnumber: Text = ""
    recordid: int = -1
    groupid: int = 0
    groupname: Text = ""
    duedate: Time = 0


class _UserRow(BaseModel):
    id: int
    userid: int
    extensionduedate: Time = 0
    workflowstate: Text = ""


class Lists(BaseModel):
    """These replies wrap their one list in a list of assignments, which is empty if it is."""

    assignments: list[object]
    submissions: list[Attempt] = _at("assignments", 0, "submissions", default=[])
    grades: list[Grade] = _at("assignments", 0, "grades", default=[])
    userflags: list[_UserRow] = _at("assignments", 0, "userflags", default=[])
    mappings: list[_UserRow] = _at("assignments", 0, "mappings", default=[])


class Module(BaseModel):
    modname: str = _at("cm", "modname")
    course: int = _at("cm", "course")
    instance: int = _at("cm", "instance")
    rubric: Text = _at("cm", "advancedgrading", 0, "method", default="")


class Settings(BaseModel):
    id: int
    name: Text
    grade: float = Field(allow_inf_nan=False)
    teamsubmission: bool = False
    blindmarking: bool = False
    revealidentities: bool = False
    markingworkflow: bool = False
    gradepenalty: bool = False
    attemptreopenmethod: str = "none"
    maxattempts: int = 1
    configs: list[dict[str, object]] = []

    @property
    def is_blind(self) -> bool:
        return self.blindmarking and not self.revealidentities

    @property
    def reopens(self) -> bool:
        """Whether a grade may open a new attempt."""
        return self.attemptreopenmethod in ("automatic", "untilpass") and self.maxattempts != 1

    def takes(self, feedback: str) -> bool:
        wanted = {"plugin": feedback, "subtype": "assignfeedback", "name": "enabled", "value": "1"}
        return any(wanted.items() <= each.items() for each in self.configs)


class Courses(BaseModel):
    assignments: list[Settings] = _at("courses", 0, "assignments", default=[])
