"""What course.toml may hold, and what to say of a slip in it."""

import re
import tomllib
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from grader.content.scheme import Scheme
from grader.errors import UserError
from grader.worker.messages import Limits


def did_you_mean(name: str, known: Iterable[str]) -> str:
    names = list(known)
    near = get_close_matches(name.lower(), names, n=1) or get_close_matches(name, names, n=1)
    return f"Did you mean {near[0]}?" if near else f"The choices are: {', '.join(names) or 'none'}."


def _moment(value: object) -> datetime:
    """A TOML date, quoted or not. A day alone means the end of that day."""
    text = str(value).strip()
    if not re.match(r"2\d{3}-\d\d-\d\d", text):
        raise ValueError(f"write {text} as year-month-day, like 2027-02-01T23:59:00+01:00")
    if len(text) == len("2027-02-01"):
        return datetime.combine(date.fromisoformat(text), time(23, 59, 59))
    return datetime.fromisoformat(text)


Moment = Annotated[datetime, BeforeValidator(_moment)]
Points = Annotated[float, Field(strict=True, ge=0, le=1e6)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown setting {key!r}. {did_you_mean(key, cls.model_fields)}")
        return data


class LatePolicy(_Table):
    percent_per_day: float = Field(default=0, ge=0, le=100)
    max_percent: float = Field(default=100, ge=0, le=100)
    grace_minutes: float = Field(default=0, ge=0, le=1e6)


class Credit(_Table):
    share: float = Field(default=0, strict=True, ge=0, le=1)
    comment: str = ""

    @model_validator(mode="before")
    @classmethod
    def _take_a_bare_share(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"share": data}


class _Limits(_Table):
    seconds: float = Field(default=Limits.seconds, gt=0, le=3600)
    memory_mb: int = Field(default=Limits.memory_mb, ge=128, le=2**20)
    output_kb: int = Field(default=Limits.output_kb, ge=1, le=1024)


class _Shared(_Table):
    """What the course sets for all its assignments, and each may set again."""

    language: Literal["en", "fr"] = "en"
    convention_share: float = Field(default=Scheme.convention_share, ge=0.5, lt=1)
    limits: _Limits = _Limits()
    late: LatePolicy = LatePolicy()


class AssignmentTable(_Shared):
    exercises: list[str] = Field(min_length=1)
    points: dict[str, Points] | Points = {}
    questions: dict[str, Points] = {}
    due: Moment | None = None
    extensions: dict[str, Moment] = {}
    credit: dict[str, Credit] = {}
    moodle: str | None = None

    @field_validator("credit", mode="before")
    @classmethod
    def _join_dotted_keys(cls, table: Any) -> Any:
        """Without quotation marks, TOML reads adam.no_correction as a table in a table."""
        if not isinstance(table, dict):
            return table
        joined: dict[str, object] = {}
        for key, value in table.items():
            is_nested = "." not in key and isinstance(value, dict)
            more = {f"{key}.{k}": v for k, v in value.items()} if is_nested else {key: value}
            for twice in more.keys() & joined.keys():
                raise ValueError(f"{twice} is given twice, with quotation marks and without")
            joined |= more
        return joined

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name in self.exercises:
            if self.exercises.count(name) > 1:
                raise ValueError(f"{name} is listed twice in exercises")
        for name in self.points if isinstance(self.points, dict) else ():
            if name not in self.exercises:
                advice = did_you_mean(name, self.exercises)
                raise ValueError(f"{name!r} has points but is not in exercises. {advice}")
        if self.extensions and self.due is None and self.moodle is None:
            raise ValueError("extensions need a due date")
        return self


class CourseTable(_Shared):
    format: Literal[1] = 1
    timezone: ZoneInfo | None = None
    assignments: dict[str, AssignmentTable] = Field(min_length=1)

    @field_validator("timezone", mode="wrap")
    @classmethod
    def _suggest_a_zone(cls, value: Any, check: Callable[[Any], ZoneInfo]) -> ZoneInfo:
        try:
            return check(value)
        except (ValidationError, OSError):
            zones = {
                zone.rpartition("/")[2].lower(): zone for zone in sorted(available_timezones())
            }
            near = get_close_matches(str(value).rpartition("/")[2].lower(), zones, n=1)
            advice = f'Did you mean "{zones[near[0]]}"?' if near else 'Write it as "Europe/Paris".'
            raise ValueError(f"{value!r} is not a time zone. {advice}") from None

    @field_validator("assignments", mode="before")
    @classmethod
    def _require_exercises(cls, tables: Any) -> Any:
        """TOML makes a new assignment out of a misspelt name in [assignments.NAME.extensions]."""
        found = tables.items() if isinstance(tables, dict) else ()
        whole = [name for name, table in found if isinstance(table, dict) and "exercises" in table]
        for name, table in found:
            is_part = isinstance(table, dict) and all(isinstance(v, dict) for v in table.values())
            if whole and table and is_part:
                raise ValueError(
                    f"[assignments.{name}.{next(iter(table))}] is for {name!r}, but no assignment "
                    f"of that name has exercises. {did_you_mean(name, whole)}"
                )
        return tables


def validate(text: str) -> CourseTable:
    try:
        return CourseTable.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"course.toml is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise UserError(_describe(error)) from None


def _describe(error: ValidationError) -> str:
    # `points` has two forms, so two errors: the one about the form that was meant comes last.
    first = min(error.errors(), key=lambda item: item["type"] == "dict_type")
    keys = [str(key) for key in first["loc"] if "constrained-float" not in str(key)]
    place = ", ".join(filter(None, ["course.toml", ".".join(keys)]))
    return f"{place}: {first['msg'].removeprefix('Value error, ')}"
