"""A connection to Moodle's web services. The token goes only to the site, in a request's body."""

import base64
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar
from urllib.parse import parse_qs, unquote, urlsplit

import click
import keyring
import requests
from keyring.errors import KeyringError
from pydantic import TypeAdapter, ValidationError
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from grader.course.identity import one_line
from grader.errors import UserError
from grader.handin.errors import Unreadable
from grader.lms.moodle.replies import File, Upload

TOKEN_VARIABLE = "MOODLE_TOKEN"
KEYRING = "descent-moodle"
TIMEOUT = 10, 60  # seconds to connect, and between two bytes
# Every request may be repeated: even a save names its attempt, and so opens no second one.
RETRY = Retry(
    3,
    read=2,
    backoff_factor=0.5,
    status_forcelist=(429, 502, 503, 504),
    allowed_methods=None,
    respect_retry_after_header=False,
)
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
_PAGE = "/mod/assign/view.php"
_OFF = (
    "has its web services for mobile devices turned off. Ask its administrator to turn them on, or "
    "go by files, with `grader grade` and `grader export`."
)
_NOT_A_TEACHER = "does not let this account grade the assignment. Log in as one of its teachers."
_NO_SUCH = "has no such assignment. Copy its address from the browser into course.toml."
_CAUSES = {
    "invalidlogin": "refused that username or password.",
    "enablewsdescription": _OFF,
    "servicenotavailable": _OFF,
    "nopermissions": _NOT_A_TEACHER,
    "requireloginerror": _NOT_A_TEACHER,
    "invalidrecord": _NO_SUCH,
    "invalidrecordunknown": _NO_SUCH,
    "invalidcoursemodule": _NO_SUCH,
    "userisfilteredout": "hides some students. Clear the filters on its page of submissions.",
}

T = TypeVar("T")
_adapter: Any = cache(TypeAdapter)


class Site:
    def __init__(self, address: str) -> None:
        try:
            parts = urlsplit(address.strip())
            (self.module,) = map(int, parse_qs(parts.query)["id"])
            is_page = parts.path.endswith(_PAGE) and parts.hostname and parts.port != 0
        except (ValueError, KeyError):
            is_page = False
        if not is_page or "@" in parts.netloc:
            raise UserError(
                "In course.toml, `moodle` must be the assignment's address as the browser shows "
                f"it, like https://moodle.example.edu{_PAGE}?id=123."
            )
        is_local = parts.hostname in _THIS_COMPUTER
        if parts.scheme != "https" and not (is_local and parts.scheme == "http"):
            raise UserError(
                "In course.toml, `moodle` must start with https://: it gets your token."
            )
        self.root = f"{parts.scheme}://{parts.netloc.lower()}{parts.path.removesuffix(_PAGE)}"
        self._token = ""
        self._drafts: dict[int, object] = {}
        self._session = requests.Session()
        self._session.trust_env = not is_local  # A proxy would see the token.
        self._session.mount(f"{parts.scheme}://", HTTPAdapter(max_retries=RETRY))

    def log_in(self) -> None:
        """With the environment's token, else the keyring's, else by asking."""
        if given := os.environ.get(TOKEN_VARIABLE, "").strip():
            self._token = _token_in(given)
            return
        with suppress(KeyringError):
            self._token = keyring.get_password(KEYRING, self.root) or ""
        if self._token:
            return
        self._token = self._ask()
        self.call(object, "core_webservice_get_site_info")
        try:
            keyring.set_password(KEYRING, self.root, self._token)
        except KeyringError:
            print(f"With no keyring, the login is not kept. See {TOKEN_VARIABLE}.", file=sys.stderr)

    def _ask(self) -> str:
        try:
            question = f"Your username on {self.root} (leave it empty to paste a token)"
            user = click.prompt(question, default="", show_default=False, err=True).strip()
            if re.fullmatch(r"[0-9a-f]{32}|.*://token=.*", user):
                return _token_in(user)
            secret = click.prompt("Password" if user else "Token", hide_input=True, err=True)
        except click.Abort:
            raise UserError(
                f"\nLog in at a terminal, or put a token in {TOKEN_VARIABLE}."
            ) from None
        if not user:
            return _token_in(secret)
        form = {"username": user, "password": secret, "service": "moodle_mobile_app"}
        reply = self._read(dict[str, Any], self._post(f"{self.root}/login/token.php", form))
        return _token_in(str(reply.get("token", "")))

    def call(self, kind: type[T], function: str, **arguments: object) -> T:
        form = {"wstoken": self._token, "wsfunction": function, "moodlewsrestformat": "json"}
        form |= _flat(arguments)
        return self._read(kind, self._post(f"{self.root}/webservice/rest/server.php", form))

    def download(self, file: File) -> bytes:
        if not file.fileurl.startswith(f"{self.root}/") or "/../" in unquote(file.fileurl):
            raise Unreadable(f"{file.filename} is not kept on {self.root}. Download it by hand.")
        response = self._post(file.fileurl, {"token": self._token})
        if response.status_code == 200 and len(response.content) == file.filesize:
            return response.content
        if response.status_code != 404 and response.content.startswith(b'{"error"'):
            self._read(object, response)
        raise Unreadable(f"Moodle did not send all of {file.filename}. Run the command again.")

    def upload(self, files: dict[str, bytes]) -> int:
        """Files by path, into a new draft area. Gives its id."""
        area = 0
        for path, content in files.items():
            folder, _, name = path.rpartition("/")
            form = {"token": self._token, "itemid": str(area), "filepath": f"{folder}/"}
            url, parts = f"{self.root}/webservice/upload.php", {"file_1": (name, content)}
            stored = self._read(list[Upload], self._post(url, form, parts))
            if not (stored and stored[0].itemid):
                raise UserError(f"{self.root} refused a feedback file. Is it past its size limit?")
            area = stored[0].itemid
        if self._drafts.setdefault(area, ticket := object()) is not ticket:  # one step, for threads
            raise UserError(f"{self.root} put two students' feedback together, so it was not sent.")
        return area

    def _post(self, url: str, form: dict[str, str], files: Any = None) -> requests.Response:
        try:
            return self._session.post(
                url, form, files=files, timeout=TIMEOUT, allow_redirects=False
            )
        except requests.exceptions.SSLError:
            why = "its certificate is not trusted. REQUESTS_CA_BUNDLE can name your institution's."
        except requests.RequestException:
            why = (
                "the connection failed or dropped. Check the address in course.toml and your "
                "network, and run the command again: it carries on where it stopped."
            )
        raise UserError(f"Cannot reach {self.root}: {why}")

    def _read(self, kind: type[T], response: requests.Response) -> T:
        try:
            reply = response.json()
        except (ValueError, RecursionError):
            code = response.status_code  # With its web services off, Moodle sends an empty 403.
            why = _OFF if code == 403 else f"is not like Moodle (HTTP {code}). Check the address."
            raise UserError(f"{self.root} {why}") from None
        if isinstance(reply, dict) and "errorcode" in reply:
            raise UserError(f"{self.root} {self._cause(reply)}")
        try:
            return _adapter(kind).validate_python(reply)  # type: ignore[no-any-return]
        except ValidationError:
            raise UserError(f"{self.root} sent a reply that Descent does not understand.") from None

    def _cause(self, reply: dict[str, Any]) -> str:
        code = str(reply["errorcode"])
        # Moodle has one code for a token that has just expired and for a service that is off.
        if code in ("invalidtoken", "accessexception", "invalidtimedtoken"):
            if os.environ.get(TOKEN_VARIABLE):
                advice = f"Put a new one in {TOKEN_VARIABLE}, or unset it to log in."
            else:
                advice = "Run the command again to log in."
                with suppress(KeyringError):
                    keyring.delete_password(KEYRING, self.root)
            also = ", or the web services are turned off" * (code == "accessexception")
            return f"refused the token: it is wrong or has expired{also}. {advice}"
        said = f"says: {reply.get('message') or reply.get('error')} ({code})"
        return _CAUSES.get(code) or one_line(said.replace(self._token or "\0", "TOKEN"))[:400]


def _token_in(text: str) -> str:
    """A token, or the link that Moodle's launch page gives its app after single sign-on."""
    _, is_link, token = text.strip().rpartition("://token=")
    if is_link:
        try:
            token = base64.b64decode(unquote(token) + "==").decode().split(":::")[1]
        except (ValueError, IndexError):
            token = ""
    if not re.fullmatch(r"[!-~]+", token):
        raise UserError(
            "That is neither a token nor a link that starts with moodlemobile://token=."
        )
    return token


def _flat(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """As PHP reads nested arguments: grades[0][userid]."""
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flat(inner, f"{key}[{name}]" if key else str(name))
    else:
        yield key, str(value)
