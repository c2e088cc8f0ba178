r"""Translates a model's pattern to JavaScript's syntax, which is that of a contract file.

In pydantic \w, \d, \s and \b cover every script. In JavaScript all but \s cover only ASCII.
"""

from __future__ import annotations

import re

from .nodes import Node

_IN_RUST = {
    "w": r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}",
    "d": r"\p{Nd}",
    "s": r"\p{White_Space}",
}
_IN_PYTHON = {"w": r"\p{L}\p{N}_", "d": r"\p{Nd}", "s": r"\p{White_Space}\x1c-\x1f"}

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
# Any flag but i changes what the tokens mean, and Rust has word boundaries of further kinds.
_UNTRANSLATED = re.compile(r"\(\?i?[-a-hj-zRU]|\\b\{|\\[<>]")
_SET_OPERATION = re.compile(r"\[|&&|--|~~")


def pattern_of(node: Node, config: Node) -> str | None:
    """Return the translation of a str node's pattern, or None if there is no faithful one."""
    pattern = node["pattern"]
    is_python = node.get("regex_engine", config.get("regex_engine")) == "python-re"
    if isinstance(pattern, re.Pattern):
        if pattern.flags != re.UNICODE:
            return None
        pattern, is_python = pattern.pattern, True
    if _UNTRANSLATED.search(pattern):
        return None
    classes = _IN_PYTHON if is_python else _IN_RUST
    tokens = [_translated(token, classes) for token in _TOKEN.findall(pattern)]
    return None if None in tokens else "".join(filter(None, tokens))


def _translated(token: str, classes: dict[str, str]) -> str | None:
    if token.startswith("["):
        return _translated_class(token, classes)
    word = f"[{classes['w']}]"
    return {
        ".": r"[^\n]",
        r"\A": "^",
        r"\Z": "$",
        r"\z": "$",
        r"\b": f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))",
        r"\B": f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}))",
        **{f"\\{letter}": f"[{members}]" for letter, members in classes.items()},
        **{f"\\{letter.upper()}": f"[^{members}]" for letter, members in classes.items()},
    }.get(token, token)


def _translated_class(token: str, classes: dict[str, str]) -> str | None:
    opening = "[^" if token.startswith("[^") else "["
    content = token[len(opening) : -1]
    if _SET_OPERATION.search(_ESCAPE.sub("x", content)):
        return None
    # A class cannot hold a negated one such as \W, so each of those becomes an alternative.
    negated = [it.lower() for it in _ESCAPE.findall(content) if it in "WDS"]
    members = _ESCAPE.sub(lambda it: "" if it[1] in "WDS" else classes.get(it[1], it[0]), content)
    if members.startswith(("]", "^")):
        members = f"\\{members}"
    if not negated:
        return f"{opening}{members}]"
    others = [f"[^{classes[letter]}]" for letter in negated]
    choice = "|".join([f"[{members}]", *others] if members else others)
    return f"(?:{choice})" if opening == "[" else rf"(?:(?!{choice})[\s\S])"
