from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course import lateness
from grader.course.folder import Course
from grader.course.identity import Identity, Owner
from grader.course.settings import parse
from grader.course.submissions import read_timestamp
from grader.errors import UserError
from grader.worker.messages import Limits

TABLE = '[assignments.hw]\nexercises = ["sgd", "momentum", "adam"]\n'


def test_an_assignment_overrides_the_course_key_by_key():
    course = 'language = "fr"\nlimits = {seconds = 3, memory_mb = 512}\nconvention_share = 0.75\n'
    hw = parse(course + TABLE + "limits.seconds = 5")["hw"]
    assert (hw.language, hw.limits, hw.scheme.convention_share) == ("fr", Limits(5, 512), 0.75)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(1, 100_000))
def test_scaled_points_add_up_to_the_total(cents):
    assert parse(f"{TABLE}points = {cents / 100}")["hw"].scheme.max_points == cents / 100


def test_a_table_of_points_leaves_the_others_alone():
    usual = parse(TABLE)["hw"].scheme.points
    assert parse(TABLE + "points = {adam = 2.5}")["hw"].scheme.points == usual | {"adam": 2.5}


@pytest.mark.parametrize(
    "due",
    ["2027-07-01", "2027-07-01T23:59:59", '"2027-07-01 23:59:59"', "2027-07-01T21:59:59Z"],
)
def test_ways_to_write_a_deadline(due):
    hw = parse(f'timezone = "Europe/Paris"\n{TABLE}due = {due}')["hw"]
    assert hw.due == datetime(2027, 7, 1, 21, 59, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("langage = 'fr'\n" + TABLE, "unknown setting 'langage'. Did you mean language"),
        (TABLE + "late.percent_a_day = 5", "assignments.hw.late: .* mean percent_per_day"),
        (TABLE.replace("adam", "adma"), "assignments.hw: .*'adma'. Did you mean adam"),
        (TABLE.replace("sgd", "adam"), "adam is listed twice"),
        (TABLE.replace("hw", '"../hw"'), "letters, digits"),
        (TABLE + "points = {adamw = 3}", "not in exercises"),
        (TABLE + "points = -1", r"hw.points: .* greater than or equal to 0"),
        (TABLE + "points = {adam = -1}", r"hw.points.adam: .* greater than or equal to 0"),
        (TABLE + "points = nan", "finite"),
        (TABLE + 'credit = {"adam.no_corection" = 0.5}', "mean adam.no_correction"),
        (TABLE + "credit = {no_correction = 0.5}", "mean adam.no_correction"),
        (TABLE + 'credit = {"adam.no_correction" = 50}', "less than or equal to 1"),
        (TABLE + 'credit = {"adam.no_correction" = {shar = 1}}', "mean share"),
        (TABLE + 'credit = {"adam.no_correction" = 1, adam.no_correction = 0}', "given twice"),
        (TABLE + "points = 0", "0 points"),
        (TABLE + "points = true", "valid number"),
        (TABLE + "convention_share = 1", "less than 1"),
        (TABLE + "due = 2027-02-01T23:59:00", "no time zone"),
        (TABLE + "due = '01/02/2027'", "year-month-day"),
        (TABLE + "extensions.ada = 2027-02-01T23:59:00Z", "need a due date"),
        ("timezone = 'Paris'\n" + TABLE, "timezone"),
        ("timezone = 'Europe'\n" + TABLE, "timezone"),
        ("format = 2\n" + TABLE, "format"),
        (TABLE + "points = 2,5", "not valid TOML.*line 3"),
        ("", "assignments"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(UserError, match=message):
        parse(text)


def test_a_file_saved_on_windows(tmp_path):
    (tmp_path / "course.toml").write_text(TABLE, encoding="utf-8-sig", newline="\r\n")
    assert Course.open(tmp_path).assignments == parse(TABLE)


KEYS = ["points", "questions", "due", "extensions", "late", "limits", "timezone", "exercises"]
VALUES = st.recursive(
    st.sampled_from(["0", "-1", "1e400", "true", '""', '"adam"', "9999-12-31", "12:00:00"]),
    lambda inner: inner.map("[{}]".format) | inner.map("{{adam = {}}}".format),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(KEYS), VALUES, st.booleans())
def test_any_value_gives_settings_or_a_message(key, value, course_wide):
    line = f"{key} = {value}\n"
    with suppress(UserError):
        assert parse(line + TABLE if course_wide else TABLE + line)["hw"].scheme.max_points > 0


WHOLE = f"""\
timezone = "Europe/Paris"
late = {{ percent_per_day = 10, grace_minutes = 15 }}
{TABLE}points = {{ sgd = 2.5 }}
questions.large_beta = 2
due = 2027-02-01T23:59:00
[assignments.hw.extensions]
ada = "2027-02-08"
"""
SLIPS = st.sampled_from(["", *'\n\0"[]{}.,=-+9é ', "e999", "inf", "+23:59", "2999-12-31"])


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(WHOLE)), st.integers(0, 8), SLIPS), max_size=2))
def test_a_mistyped_file_gives_usable_settings_or_a_message(slips):
    text = WHOLE
    for start, length, typed in slips:
        text = text[:start] + typed + text[start + length :]
    try:
        assignments = parse(text)
    except UserError as error:
        assert slips and str(error).startswith("course.toml")
        return
    for each in assignments.values():
        due = lateness.timing(each, Owner(""), None, list(each.extensions), timedelta()).deadline
        days = lateness.days_late(each, due, datetime(2027, 3, 1, tzinfo=UTC))
        assert 0 <= lateness.penalty(each, days, each.maximum) <= each.maximum > 0


@pytest.mark.parametrize(
    ("minutes", "penalty"), [(-5, 0), (15, 0), (16, 1.5), (26 * 60, 3), (10**5, 7.5)]
)
def test_late_penalty(minutes, penalty):
    policy = "late = {percent_per_day = 10, max_percent = 50, grace_minutes = 15}"
    hw = parse(f"{TABLE}due = 2027-02-01T23:59:00+01:00\n{policy}")["hw"]
    days = lateness.days_late(hw, hw.due, hw.due + timedelta(minutes=minutes))
    assert lateness.penalty(hw, days, earned=15) == penalty


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("2027-02-01 10:00:00.000000 UTC", 10),
        ("\ufeff2027-02-01 10:00\r\n", 10),
        ("2027-02-01 10:00:00 +0200", 8),
        ("2027-02-01T10:00:00-05:00", 15),
        ("2027-02-01 10:00:00 CET", 9),
        ("2027-02-01 10:00:00 Mars", None),
        ("01/02/2027 10:00", None),
    ],
)
def test_the_time_of_a_hand_in(tmp_path, text, hour):
    (tmp_path / "timestamp.txt").write_text(text, encoding="utf-8")
    assert read_timestamp(tmp_path) == (hour and datetime(2027, 2, 1, hour, tzinfo=UTC))


def test_an_extension_goes_to_one_student_or_to_nobody():
    people = {
        "m-1": Identity("moodle", "1", "Zoé Martin"),
        "m-2": Identity("moodle", "2", "Li Wei"),
        "m-3": Identity("moodle", "3", "Li Wei"),
        "Ada": Identity(id="Ada"),
        "ada": Identity(id="ada"),
    }
    keys = ["zoe martin", "Li Wei", "m-3", "ada", "ADA", "nobody"]
    table = "".join(f'extensions."{key}" = 2027-02-08T00:00:00Z\n' for key in keys)
    hw = parse(f"{TABLE}due = 2027-02-01T00:00:00Z\n{table}")["hw"]
    assert lateness.grantees(hw, people) == {"zoe martin": "m-1", "m-3": "m-3", "ada": "ada"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'timezone = "Paris"\n{TABLE}', 'Did you mean "Europe/Paris"'),
        (f"{TABLE}\n[assignments.hw2.extensions]\nada = 2027-02-08", "hw2.*Did you mean hw"),
        (f"{TABLE}due = 2027-02-08T00:00:00Z\nextensions.ada = 2027-02-01T00:00:00Z", "earlier"),
        ('[assignments.a]\nexercises = ["newton_leaves"]\nquestions.large_beta = 1', "momentum"),
    ],
)
def test_a_slip_is_named(text, message):
    with pytest.raises(UserError, match=message):
        parse(text)


def test_an_unreleased_exercise_of_ones_own_stops_only_its_assignment():
    text = f'{TABLE}[assignments.next]\nexercises = ["mine"]\n'
    assert list(parse(text, edited=["mine"])) == ["hw"]
    with pytest.raises(UserError, match="'mine'"):
        parse(text)
