"""`pull` and `push`, against a stand-in that serves a real Moodle's replies."""

import base64
import copy
import html
import math
import os
import shutil
from contextlib import suppress

import keyring
import pytest
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st
from keyring.backend import KeyringBackend

from grader.course.folder import Course
from grader.course.grading.run import grade_class
from grader.course.marks import read_marks
from grader.errors import UserError
from grader.lms import commands
from grader.lms.export import export
from grader.lms.moodle import service, sync
from tests.course.classroom import edited, gradebook, mark_by_hand, snapshot
from tests.lms.campus import pages
from tests.lms.standin import DUE, IDS, PASSWORD, REAL, TOKEN, Moodle, recorded, serving

ELOISE, SIOBHAN, JEAN = IDS["eloise"], IDS["siobhan"], IDS["jean"]
GRADES = {6: 20, 7: 5, 8: 0, 9: 16, 10: 18, 12: 20, 13: 20, 14: 20}
GROUPS = {6: 20, 7: 20, 8: 16, 9: 16, 11: 16, 10: 18, 12: 18, 13: 20, 14: 20}
SAVE, PAGE = "mod_assign_save_grades", ("/", "feedback.html")
LIVE_TOKEN = os.environ.get(service.TOKEN_VARIABLE, "")


class Keyring(KeyringBackend):
    priority = 1

    def __init__(self):
        self.kept = {}

    def get_password(self, name, user):
        return self.kept.get((name, user))

    def set_password(self, name, user, password):
        self.kept[name, user] = password

    def delete_password(self, name, user):
        del self.kept[name, user]


@pytest.fixture(scope="module", autouse=True)
def _token_and_no_pauses():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(service.TOKEN_VARIABLE, TOKEN)
        patch.setattr(service, "RETRY", service.RETRY.new(backoff_factor=0))
        yield


@pytest.fixture(autouse=True)
def ring(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", backend := Keyring())
    return backend.kept


@pytest.fixture
def site():
    with serving(Moodle()) as moodle:
        yield moodle


def linked(course, address):
    path = course.root / "course.toml"
    text = path.read_text().partition("moodle =")[0]
    path.write_text(f'{text}moodle = "{address}"\n')
    return Course.open(course.root)


def run(command, course, *options, typed=None):
    trust = ["--trust-submissions"] * (command == "pull")
    arguments = ["week4", "--course", str(course.root), *trust, *options]
    done = CliRunner().invoke(getattr(commands, command), arguments, typed, catch_exceptions=False)
    assert TOKEN not in done.output
    return done.output


@pytest.fixture(scope="module")
def pulled_once(pristine_term, tmp_path_factory, _token_and_no_pauses):
    course = Course.open(shutil.copytree(pristine_term, tmp_path_factory.mktemp("pulled") / "c"))
    with serving(Moodle()) as moodle:
        run("pull", linked(course, moodle.address))
    return course


@pytest.fixture
def course(pulled_once, site, tmp_path):
    """With the class already pulled."""
    return linked(Course.open(shutil.copytree(pulled_once.root, tmp_path / "c")), site.address)


def test_push_shows_asks_sends_and_then_changes_nothing(course, site):
    assert "Jean_Luc de la Tour: 16, comment, page" in run("push", course, "--dry-run")
    assert "Nothing was sent" in run("push", course, typed="n\n")
    assert not site.calls[SAVE] + site.calls["upload"]

    run("push", course, typed="y\n")
    assert site.gradebook == GRADES
    assert "Automatic feedback: 16 / 20" in site.feedback[JEAN, 0]["comment"]
    assert b"16/20" in site.feedback[JEAN, 0]["files"][PAGE]

    before, site.calls[SAVE] = snapshot(course.root), 0
    assert "0 of 8 hand-ins fetched" in run("pull", course)
    assert "0 to change" in run("push", course)
    assert (site.calls[SAVE], site.calls["file"], snapshot(course.root)) == (0, 0, before)
    assert not any(TOKEN.encode() in content for _, content in before.values())
    assert not any(TOKEN in path for path in site.paths)


def test_our_own_grade_comment_and_page_are_replaced(course, site):
    run("push", course, "--yes")
    site.feedback[SIOBHAN, 0]["comment"] += "<p>See me.</p>"
    assert "0 to change" in run("push", course)
    mark_by_hand(course, "siobhan@example.invalid", "newton_leaves", 10, name="week4")
    assert "1 sent" in run("push", course, "--yes")
    saved = site.feedback[SIOBHAN, 0]
    assert (saved["grade"], list(saved["files"])) == (10, [PAGE])
    assert saved["comment"].startswith("<p>See me.</p>")
    assert saved["comment"].count("Marks and feedback") == 1
    assert "Automatic feedback" not in saved["comment"]


def test_a_teachers_grade_words_and_files_are_kept(course, site):
    words = '<p>While i&lt;n, see <a href="https://example.invalid">this</a>.</p>'
    files = {PAGE: b"mine", ("/scans/", "copie à lire.pdf"): b"%PDF"}
    site.feedback[SIOBHAN, 0] = {"grade": 3, "comment": words, "files": dict(files)}
    site.gradebook |= {SIOBHAN: 3, ELOISE: 19}
    said = run("push", course, "--yes")
    assert "--overwrite-grades" in said
    assert "in the gradebook itself" in said
    assert site.gradebook == GRADES | {SIOBHAN: 3, ELOISE: 19}

    assert "5 in place of 3" in run("push", course, "--yes", "--overwrite-grades")
    saved = site.feedback[SIOBHAN, 0]
    assert saved["comment"].startswith(words)
    assert saved["files"].pop(("/", "feedback-2.html"))
    assert (saved["grade"], saved["files"]) == (5, files)


def test_what_a_teacher_enters_while_push_asks_is_kept(course, site):
    def agrees():
        site.feedback[SIOBHAN, 0]["grade"] = site.gradebook[SIOBHAN] = 3
        return True

    sync.push(course, "week4", agrees, dry_run=False, overwrite=False)
    assert site.gradebook == GRADES | {SIOBHAN: 3}


def test_changes_in_moodle_wait_for_a_pull_which_fetches_only_them(course, site):
    site.hand_in(SIOBHAN, "better.ipynb", site.files["right.ipynb"], DUE + 3600)
    site.overrides[JEAN] = DUE + 86400 * 2
    assert "new or changed in Moodle" in run("push", course, "--yes")
    assert site.gradebook.keys() == GRADES.keys() - {SIOBHAN, JEAN}
    assert "1 graded, 7 unchanged" in run("pull", course)
    run("push", course, "--yes")
    assert (site.gradebook, site.calls["file"]) == (GRADES | {SIOBHAN: 18, JEAN: 20}, 1)

    site.hand_in(SIOBHAN, "partly_wrong.py", site.files["partly_wrong.py"], DUE + 7200)
    site.submission(JEAN).update(status="new", plugins=[])
    assert "jean@example.invalid: Left out: Moodle has no such hand-in" in run("pull", course)
    run("push", course, "--yes")
    assert site.gradebook[SIOBHAN] == 4.5


@pytest.mark.parametrize("lost", [SAVE, "upload", "mod_assign_get_submission_status"])
def test_an_interrupted_push_resumes_and_opens_one_attempt(lost, course, site, monkeypatch):
    def drop(function, reply):
        if function == lost and site.calls[SAVE]:
            raise ConnectionError
        return reply

    monkeypatch.setattr(sync, "_BATCH", 3)
    site.settings["attemptreopenmethod"], site.tamper = "automatic", drop
    with pytest.raises(UserError, match="connection failed or dropped"):
        run("push", course, "--yes")
    assert len(site.gradebook) == 3
    site.tamper = lambda function, reply: reply
    assert "5 sent" in run("push", course, "--yes")
    assert "0 of 8 hand-ins fetched" in run("pull", course)
    assert "0 to change" in run("push", course)
    assert site.gradebook == GRADES
    assert {each["attemptnumber"] for each in site.submissions} == {1}


def test_a_grade_that_moodle_drops_is_reported(course, site):
    site.locked.add(JEAN)
    with pytest.raises(UserError, match=r"did not keep .* Jean_Luc de la Tour\."):
        run("push", course, "--yes")
    assert len(site.gradebook) == 7


def test_marks_are_released_but_unseen_feedback_is_not_written_over(course, site):
    site.settings["markingworkflow"] = 1
    site.feedback[JEAN, 0]["comment"] = "Unreleased"
    assert "Release it there first" in run("push", course, "--yes")
    assert site.gradebook == {user: grade for user, grade in GRADES.items() if user != JEAN}
    assert site.feedback[JEAN, 0]["comment"] == "Unreleased"


@pytest.mark.parametrize("setting", [{"gradepenalty": 1}, {"duedate": DUE + 7 * 86400}])
def test_moodles_penalty_or_deadline_replaces_ours(setting, course, site):
    site.settings |= setting
    run("pull", course)
    run("push", course, "--yes")
    assert site.gradebook == GRADES | {9: 20, 10: 20}


@pytest.mark.parametrize("reopens", [False, True])
def test_groups(reopens, term, site):
    site.in_groups()
    site.settings["attemptreopenmethod"] = "automatic" if reopens else "manual"
    course = linked(term, site.address)
    assert "3 graded" in run("pull", course)
    run("push", course, "--yes")
    # In the default group, an extension sets some members apart.
    sent = [6, 7, 8, 9, 11] if reopens else GROUPS
    assert site.gradebook == {user: GROUPS[user] for user in sent}
    assert "0 to change" in run("push", course)


def test_blind_marking_names_nobody(term, site):
    site.blind()
    site.mappings, site.submissions = {"assignments": []}, site.submissions[:1]
    run("pull", course := linked(term, site.address))
    assert "Reveal student identities" in run("push", course, "--yes")
    assert (course.students("week4"), site.gradebook) == (["moodle-week4-35"], {JEAN: 16})


def test_a_download_and_a_pull_are_of_the_same_students(term, site, tmp_path):
    site.mappings = {"assignments": []}  # as for a teacher who may not reveal identities
    course, case = linked(term, site.address), REAL / "4.5-comments"
    grade_class(course, "week4", case / "download.zip", trust=True)
    run("pull", course)
    export(course, "week4", case / "worksheet.csv", tmp_path / "out")
    assert len(grade_class(course, "week4", case / "download.zip", trust=True).marks) == 8
    assert all("@" in student for student in course.students("week4"))


def test_push_replaces_the_page_that_went_up_by_files(term, site, tmp_path):
    site.mappings = {"assignments": []}
    course, case = linked(term, site.address), REAL / "4.5-comments"
    grade_class(course, "week4", case / "download.zip", trust=True)
    export(course, "week4", case / "worksheet.csv", tmp_path / "out")
    (page,) = (page for name, page in pages(tmp_path).items() if name.startswith("Siobh"))
    site.feedback[SIOBHAN, 0]["files"] = {PAGE: page.encode()}
    run("pull", course)
    run("push", course, "--yes")
    assert (site.gradebook[SIOBHAN], list(site.feedback[SIOBHAN, 0]["files"])) == (5, [PAGE])


def test_a_bad_file_costs_its_owner_alone_and_is_tried_again(course, site):
    with serving(Moodle()) as elsewhere:
        site.hand_in(ELOISE, "a.py", b"x = 1", DUE)
        site.hand_in(JEAN, "b.py", b"x = 1", DUE)
        site.hand_in(SIOBHAN, "../../c.py", b"x = 1", DUE)
        file = site.submission(JEAN)["plugins"][0]["fileareas"][0]["files"][0]
        file["fileurl"] = f"{elsewhere.root}/webservice/pluginfile.php/b.py"
        del site.files["a.py"]
        run("pull", course)
        assert elsewhere.paths == []
    assert sum(mark.total is None for mark in read_marks(course, "week4")) == 3
    site.files["a.py"] = b"x = 1"
    run("pull", course)
    assert sum(mark.total is None for mark in read_marks(course, "week4")) == 2


LINK = "moodlemobile://token=" + base64.b64encode(f"site:::{TOKEN}:::private".encode()).decode()


@pytest.mark.parametrize("typed", [f"teacher\n{PASSWORD}\n", f"\n{TOKEN}\n", f"\n{LINK}\n"])
def test_a_login_is_kept_in_the_keyring_until_it_expires(typed, course, site, ring, monkeypatch):
    monkeypatch.delenv(service.TOKEN_VARIABLE)
    assert PASSWORD not in run("push", course, "--dry-run", typed=typed)
    assert ring == {(service.KEYRING, site.root): TOKEN}
    assert "8 to change" in run("push", course, "--dry-run")
    ring[service.KEYRING, site.root] = "0" * 32
    with pytest.raises(UserError, match=r"expired\. Run the command again to log in"):
        run("push", course)
    with pytest.raises(UserError, match="refused that username or password"):
        run("push", course, typed="teacher\nwrong\n")
    assert ring == {}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (recorded(1), "turned off"),
        ((403, {}, b""), "turned off"),
        (recorded(5), "has expired"),
        (recorded(41), "one of its teachers"),
        ({"errorcode": "odd", "message": f"No {TOKEN}\x1b[2J"}, "says: No TOKEN"),
        ((404, {}, b"<html>"), "Check the address"),
        ((307, {"Location": "/elsewhere"}, b""), "HTTP 307"),
        ((503, {}, b""), "run the command again"),
        ([], "does not understand"),
    ],
)
def test_a_fault_gets_one_message_and_changes_nothing(reply, message, course, site):
    before, site.tamper = snapshot(course.root), lambda *_: reply
    with pytest.raises(UserError, match=message) as error:
        run("pull", course)
    assert TOKEN not in str(error.value)
    assert (snapshot(course.root), "/elsewhere" in site.paths) == (before, False)


def test_a_passing_fault_is_retried(course, site):
    site.tamper = lambda function, reply: (502, {}, b"") if len(site.paths) < 3 else reply
    assert "8 unchanged" in run("pull", course)


def test_a_wrong_address(course, site):
    with pytest.raises(UserError, match="no such assignment"):
        run("pull", linked(course, site.address + "9"))
    with pytest.raises(UserError, match="add moodle ="):
        run("pull", edited(course, "moodle =", "# moodle ="))
    for address in ("moodle", site.root, site.address.replace("//", "//a:b@"), "https://[/?id=x"):
        with pytest.raises(UserError, match="as the browser shows"):
            service.Site(address)
    with pytest.raises(UserError, match="https://"):
        service.Site("http://moodle.example.invalid/mod/assign/view.php?id=3")


ATTEMPT = "userid groupid attemptnumber timemodified status plugins type fileareas"
FILE = "files filepath filename filesize fileurl text"
READ = {
    "course_module": "cm modname course instance method",
    "assignments": "courses id name grade teamsubmission blindmarking markingworkflow configs",
    "list_participants": "id fullname email username idnumber recordid groupid groupname",
    "get_participant": "id duedate",
    "user_mappings": "assignments mappings id userid",
    "user_flags": "userflags userid extensionduedate workflowstate",
    "submissions": f"submissions {ATTEMPT} {FILE}",
    "get_grades": "grades userid attemptnumber grade",
    "submission_status": f"previousattempts feedback grade gradefordisplay {ATTEMPT} {FILE}",
    "upload": "itemid",
    "file": "",
    SAVE: "",
}
FIELDS = [(call, key) for call, keys in READ.items() for key in ["", *keys.split()]]
SOUND = ("no call", "")
ODD = [None, "", "x", "../x", "\0", "\ud800", "é" * 300, -1, 0, 1, 2**70, 1.5, math.nan, [], {}]


def holders(value, key):
    if isinstance(value, dict) and key in value:
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from holders(inner, key)


def damaged(reply, key, place, value):
    """With the whole of it replaced, or one value under `key`."""
    whole = {"": copy.deepcopy(reply)}
    if found := list(holders(whole, key)):
        found[place % len(found)][key] = value
    return whole[""]


@settings(max_examples=30)
@example(SOUND, 0, None)
@example(("upload", "itemid"), 0, 1)
@given(st.sampled_from(FIELDS), st.integers(0, 8), st.sampled_from([*ODD, ELOISE, SIOBHAN]))
def test_any_reply_gives_an_error_or_nobody_anothers_grade(
    pulled_once, tmp_path_factory, field, place, value
):
    root = shutil.copytree(pulled_once.root, tmp_path_factory.mktemp("any") / "c")
    before = snapshot(root / "submitted")
    with serving(Moodle()) as site, suppress(UserError):
        site.hand_in(IDS["omar"], "new.py", b"x = 1", DUE)
        site.feedback[JEAN, 0]["files"] = {("/", "scan.pdf"): b"%PDF"}
        site.reopen(ELOISE)
        site.tamper = lambda call, reply: (
            damaged(reply, field[1], place, value) if call.endswith(field[0]) else reply
        )
        sync.pull(course := linked(Course.open(root), site.address), "week4")
        sync.push(course, "week4", None, dry_run=False, overwrite=False)
    assert field != SOUND or len(site.gradebook) == 7  # All but the one that is not graded yet.
    earned = {int(mark.owners[0].id): mark for mark in read_marks(pulled_once, "week4")}
    for (user, _), saved in site.feedback.items():
        page = html.unescape(saved["files"].get(PAGE, b"").decode())
        assert not any(mark.name in page for other, mark in earned.items() if other != user)
        for name, points in earned[user].scores.items() if saved["comment"] else ():
            assert f"{name}: {points:g} / " in saved["comment"]
    for path, (_, content) in snapshot(root / "submitted").items():
        assert path.name == "timestamp.txt" or before.get(path, (0, content))[1] == content
    assert [path.name for path in root.parent.iterdir()] == ["c"]


@pytest.mark.parametrize("listed", ["people", "submissions"])
def test_a_student_who_is_listed_twice_stops_the_pull(listed, course, site):
    getattr(site, listed).append(getattr(site, listed)[0])
    with pytest.raises(UserError, match="lists a student twice"):
        run("pull", course)


@pytest.mark.skipif("DESCENT_LIVE_MOODLE" not in os.environ, reason="needs a scratch assignment")
def test_a_live_moodle(term, monkeypatch):
    """It grades the hand-ins at that address, and sends their students the grades."""
    monkeypatch.setenv(service.TOKEN_VARIABLE, LIVE_TOKEN)
    course = linked(term, os.environ["DESCENT_LIVE_MOODLE"])
    run("pull", course)
    assert "sent, and read back" in run("push", course, "--yes", "--overwrite-grades")
    assert " 0 of " in run("pull", course)
    assert "0 to change" in run("push", course)


def test_pull_recognises_nbgraders_students_by_login_but_not_as_an_absent_namesake(term, site):
    people = {person["id"]: person for person in site.people}
    people[JEAN]["username"] = "JDT7"
    people[IDS["absent"]]["fullname"] = "Omar Haddad"
    with gradebook(term) as book:
        book.add_student("jdt7", email="private@example.invalid")
        book.add_student("s2", first_name="Omar", last_name="Haddad")
    assert "run this again:\n  s2\n" in run("pull", linked(term, site.address))
    assert {"jdt7", "omar@example.invalid"} <= set(term.students("week4"))
