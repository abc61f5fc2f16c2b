"""The OpenAPI schema as a page with forms to try it, and with no script."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment
from markupsafe import Markup, escape


def api_page(schema: dict[str, Any]) -> str:
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"code": _with_code, "choices": _choices}
    template = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    return environment.from_string(template).render(schema)


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)))


def _choices(schema: dict[str, Any]) -> list[str]:
    return [choice for variant in schema.get("anyOf", [schema]) for choice in variant.get("enum", [])]
