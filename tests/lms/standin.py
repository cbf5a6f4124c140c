"""A stand-in Moodle on loopback. It serves a real one's replies, and saves grades by its rules."""

import email
import email.policy
import json
import re
import threading
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote

REAL = Path(__file__).with_name("moodle")
RECORDED_SITE = "http://127.0.0.1:8950"
TOKEN = "5ec2e75ec2e75ec2e75ec2e75ec2e700"
PASSWORD = "Invented-1!"
DUE = 1796943540
IDS = {"eloise": 6, "siobhan": 7, "wei": 8, "jean": 9, "omar": 10, "absent": 11, "over": 13}


@cache
def _recording(number):
    return next((REAL / "api").glob(f"{number:02}-*")).read_bytes()


def recorded(number):
    return json.loads(_recording(number))["reply"]


def listing(key, rows):
    return {"assignments": [{"assignmentid": 3, key: rows}], "warnings": []}


class Moodle:
    root = address = ""

    def __init__(self):
        self.settings = recorded(9)["courses"][0]["assignments"][2]
        self.people = recorded(10)
        self.submissions = recorded(11)["assignments"][0]["submissions"]
        self.mappings = recorded(17)
        self.flags = recorded(18)["assignments"][0]["userflags"]
        self.overrides = {IDS["over"]: recorded(19)["duedate"]}
        with zipfile.ZipFile(REAL / "4.5-english" / "download.zip") as download:
            self.files = {name.split("/")[1]: download.read(name) for name in download.namelist()}
        self.earlier = defaultdict(list)
        self.feedback = defaultdict(lambda: {"grade": -1, "comment": "", "files": {}})
        """By user and attempt."""
        self.gradebook, self.locked, self.drafts = {}, set(), [{}]
        self.calls, self.paths = Counter(), []
        self.tamper = lambda function, reply: reply
        """May change a reply, or raise ConnectionError to drop it."""

    def blind(self):
        self.settings["blindmarking"], self.people = 1, recorded(23)

    def in_groups(self):
        self.settings["teamsubmission"] = 1
        self.submissions = recorded(22)["assignments"][0]["submissions"]
        for person in self.people:
            if group := {6: 1, 7: 1, 8: 2, 9: 2, 11: 2}.get(person["id"]):
                person |= {"groupid": group, "groupname": f"Team {group}"}

    def submission(self, user):
        key = (user, 0)
        if self.settings["teamsubmission"]:
            key = (0, next(p for p in self.people if p["id"] == user).get("groupid", 0))
        return next(each for each in self.submissions if (each["userid"], each["groupid"]) == key)

    def hand_in(self, user, name, content, time):
        self.files[name] = content
        url = f"{RECORDED_SITE}/webservice/pluginfile.php/26/assignsubmission_file/{quote(name)}"
        file = {"filename": name, "filesize": len(content), "fileurl": url, "timemodified": time}
        plugins = [{"type": "file", "fileareas": [{"files": [file]}]}]
        self.submission(user).update(status="submitted", timemodified=time, plugins=plugins)

    def reopen(self, user):
        latest = self.submission(user)
        self.earlier[latest["userid"], latest["groupid"]].append(dict(latest))
        empty = recorded(50)["lastattempt"]["submission"]
        latest |= {key: empty[key] for key in ("status", "timemodified", "plugins")}
        latest["attemptnumber"] += 1

    def _flag(self, user):
        if not any(row["userid"] == user for row in self.flags):
            self.flags.append({"id": user, "userid": user, "workflowstate": None})
        return next(row for row in self.flags if row["userid"] == user)

    def _shown(self, user, attempt):
        if (user, attempt) not in self.feedback:
            return None, []
        saved, plugins = self.feedback[user, attempt], recorded(29)["feedback"]["plugins"]
        plugins[0]["editorfields"][0] |= {"text": saved["comment"], "format": 0}
        start = f"{RECORDED_SITE}/webservice/pluginfile.php/26/feedback/{user}/{attempt}"
        plugins[2]["fileareas"][0]["files"] = [
            {"filepath": folder, "filename": name, "filesize": len(data)}
            | {"fileurl": start + quote(folder + name)}
            for (folder, name), data in saved["files"].items()
        ]
        return {"userid": user, "attemptnumber": attempt, "grade": f"{saved['grade']:.5f}"}, plugins

    def _status(self, user):
        latest, reply = self.submission(user), {"previousattempts": [], "feedback": {}}
        for each in reversed(self.earlier[latest["userid"], latest["groupid"]]):
            grade, plugins = self._shown(user, number := each["attemptnumber"])
            row = {"attemptnumber": number, "submission": each, "feedbackplugins": plugins}
            reply["previousattempts"].append(row | ({"grade": grade} if grade else {}))
        if not self.settings["markingworkflow"] or self._flag(user)["workflowstate"] == "released":
            grade, plugins = self._shown(user, latest["attemptnumber"])
            reply["feedback"] = {"grade": grade, "plugins": plugins} if grade else {}
        if user in self.gradebook:
            reply["feedback"]["gradefordisplay"] = f"{self.gradebook[user]:.2f}&nbsp;/&nbsp;20.00"
        return reply

    def _save(self, form, row):
        def field(name):
            return form.get(f"grades[{row}]{name}")

        first = int(field("[userid]"))
        latest, attempt = self.submission(first), int(field("[attemptnumber]"))
        everyone = [p["id"] for p in self.people if form["applytoall"] == "1"]
        for user in [each for each in everyone if self.submission(each) is latest] or [first]:
            saved = self.feedback[user, attempt]
            saved["comment"] = field("[plugindata][assignfeedbackcomments_editor][text]")
            if draft := field("[plugindata][files_filemanager]"):
                saved["files"] = self.drafts[int(draft)]
            if user not in self.locked and float(field("[grade]")) <= self.settings["grade"]:
                saved["grade"] = float(field("[grade]"))
                state = self._flag(user)["workflowstate"] = field("[workflowstate]")
                is_shown = state == "released" or not self.settings["markingworkflow"]
                if attempt == latest["attemptnumber"] and is_shown:
                    self.gradebook[user] = saved["grade"]
        is_automatic = self.settings["attemptreopenmethod"] == "automatic"
        if is_automatic and attempt == latest["attemptnumber"] < self.settings["maxattempts"] - 1:
            self.reopen(first)

    def call(self, function, form):
        match function.removeprefix("mod_assign_"):
            case "core_course_get_course_module" if form["cmid"] == "3":
                return recorded(8)
            case "core_course_get_course_module":
                return {"exception": "dml_missing_record_exception", "errorcode": "invalidrecord"}
            case "get_assignments":
                return {"courses": [{"id": 2, "assignments": [self.settings]}]}
            case "list_participants":
                return self.people
            case "get_participant":
                due = self.overrides.get(int(form["userid"]), self.settings["duedate"])
                return recorded(19) | {"id": int(form["userid"]), "duedate": due}
            case "get_user_mappings":
                return self.mappings
            case "get_user_flags":
                return listing("userflags", self.flags)
            case "get_submissions":
                return listing("submissions", self.submissions)
            case "get_grades":
                keys = [
                    (u, a) for u, a in self.feedback if a == self.submission(u)["attemptnumber"]
                ]
                return listing("grades", [self._shown(*key)[0] for key in keys])
            case "get_submission_status":
                return self._status(int(form["userid"]))
            case "save_grades":
                for row in range(sum(key.endswith("[userid]") for key in form)):
                    self._save(form, row)
                return None
        return {"sitename": "Test"}

    def answer(self, path, form, files):
        """What is asked for, by a short name, and the reply."""
        if path == "/login/token.php":
            return "login", {"token": TOKEN} if form["password"] == PASSWORD else recorded(2)
        if TOKEN not in (form.get("wstoken"), form.get("token")):
            return "refusal", recorded(5 if "wstoken" in form else 14)
        if path == "/webservice/upload.php":
            if not (area := int(form["itemid"])):
                area = len(self.drafts)
                self.drafts.append({})
            self.drafts[area] |= {(form["filepath"], name): data for name, data in files.items()}
            return "upload", [{"filename": name, "itemid": area} for name in files]
        if found := re.search(r"/feedback/(\d+)/(\d+)(.*/)(.*)", path):
            return "file", self.feedback[int(found[1]), int(found[2])]["files"][found[3], found[4]]
        if "pluginfile.php" in path:
            return "file", self.files.get(path.rpartition("/")[2], recorded(15))
        return form["wsfunction"], self.call(form["wsfunction"], form)


def class_of(notebooks: list[bytes]) -> Moodle:
    moodle, users = Moodle(), range(100, 100 + len(notebooks))
    person, attempt = moodle.people[0], moodle.submissions[0]
    moodle.people = [
        person | {"id": n, "fullname": f"Invented {n}", "email": f"{n}@example.invalid"}
        for n in users
    ]
    moodle.submissions = [attempt | {"userid": user} for user in users]
    for user, notebook in zip(users, notebooks, strict=True):
        moodle.hand_in(user, f"{user}.ipynb", notebook, DUE - 60)
    return moodle


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        moodle, body = self.server.moodle, self.rfile.read(int(self.headers["Content-Length"]))
        form, files = {}, {}
        if "multipart" in (kind := self.headers["Content-Type"]):
            message = f"Content-Type: {kind}\r\n\r\n".encode() + body
            for part in email.message_from_bytes(message, policy=email.policy.HTTP).iter_parts():
                data = part.get_payload(decode=True)
                if name := part.get_filename():
                    files[name] = data
                else:
                    form[part.get_param("name", header="content-disposition")] = data.decode()
        else:
            form = dict(parse_qsl(body.decode(), keep_blank_values=True))
        with self.server.lock:
            moodle.paths.append(self.path)
            function, reply = moodle.answer(unquote(self.path), form, files)
            moodle.calls[function] += 1
            try:
                reply = moodle.tamper(function, reply)
            except ConnectionError:
                return
            status, headers, reply = reply if isinstance(reply, tuple) else (200, {}, reply)
            if not isinstance(reply, bytes):
                status = 404 if reply == recorded(15) else status
                reply = json.dumps(reply).replace(RECORDED_SITE, moodle.root).encode()
        self.send_response(status)
        for header in (headers | {"Content-Length": len(reply)}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(moodle: Moodle) -> Iterator[Moodle]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.moodle, server.lock = moodle, threading.Lock()
        moodle.root = f"http://127.0.0.1:{server.server_port}"
        moodle.address = f"{moodle.root}/mod/assign/view.php?id=3"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield moodle
        finally:
            server.shutdown()
