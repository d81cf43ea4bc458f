"""From a git remote to a scope id. Mirrors the runtime's `src/scope/remote.ts`."""

import re
from urllib.parse import unquote

from .ids import CONTROL, MAX_SCOPE_LENGTH, SPACE, sha256, well_formed

_DEFAULT_PORTS = {"http": 80, "https": 443, "ssh": 22, "git": 9418}
_HOST = rf"\[[0-9a-f:.]+\]|[^{SPACE}:/\\@\[\]?#]+"
_IN_LINE = r"[^\n\r\u2028\u2029]"
_FLAGS = re.IGNORECASE | re.ASCII
_URL_FORM = re.compile(rf"(?:git\+)?([a-z]+)(?:\+git)?://(?:[^/]*@)?({_HOST})(?::(\d*))?(/{_IN_LINE}*)", _FLAGS)
_SCP_FORM = re.compile(rf"(?:[^/{SPACE}]*@)?({_HOST}):({_IN_LINE}+)", _FLAGS)


def _locate_scp(remote: str) -> tuple[str, str] | None:
    form = _SCP_FORM.fullmatch(remote)
    # One letter is a Windows drive, and an "@" past the colon may end a password that holds a slash.
    if not form or len(form[1].encode("utf-16-le")) == 2 or re.search(r"@[^/]*:", form[2]):
        return None
    return form[1], form[2]


def _locate_url(remote: str) -> tuple[str, str] | None:
    form = _URL_FORM.match(remote)
    if not form or (default_port := _DEFAULT_PORTS.get(form[1].lower())) is None:
        return None
    _, host, port, rest = form.groups()
    # `int` refuses very long digit strings.
    number = float(port) if port else default_port
    if number > 65535:
        return None
    # "user:123/abc@host/repo" reads as host "user", port 123: the rest of a password must not become a path.
    if re.search(r"://[^/]*:", remote) and "@" in rest and not re.search(r"[.\[]|^localhost$", host):
        return None
    return host if number == default_port else f"{host}:{int(number)}", unquote(re.split(r"[?#]", rest)[0])


def scope_from_remote(url: str) -> str | None:
    """The scope of a git remote, or `None` when it is not a network remote. Never raises or keeps a credential."""
    remote = well_formed(url.strip(SPACE))
    place = _locate_url(remote) if "://" in remote else _locate_scp(remote)
    if not place:
        return None
    authority, raw_path = place
    path = re.sub(r"/?\.git\Z", "", "/".join(filter(None, re.split(r"[/\\]", raw_path))))
    name = f"{authority.lower()}/{path}"
    if not path or CONTROL.search(name):
        return None
    return f"git:{name}" if len(f"git:{name}") <= MAX_SCOPE_LENGTH else f"git:sha256:{sha256(name)}"
