"""Write docs/api.md from the docstrings: `python scripts/api_reference.py`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import crf_anndata as crf

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
HEAD = """# API reference

Names are relative to `import crf_anndata as crf`. `scripts/api_reference.py` writes this page from
the docstrings. In R, see `help(package = "crfanndata")`.
"""


def public_objects() -> Iterator[tuple[str, Any]]:
    for module in ("tl", "pp", "pl", "get", "datasets"):
        for name in getattr(crf, module).__all__:
            yield f"{module}.{name}", getattr(getattr(crf, module), name)
    for name in crf.__all__:
        if not inspect.ismodule(getattr(crf, name)):
            yield name, getattr(crf, name)


def signature(function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([one.replace(annotation=one.empty) for one in parameters]))


def as_markdown(docstring: str) -> str:
    """Headings become bold, and each indented definition one bullet. Examples stay in help()."""
    text = docstring.split("\nExamples\n---")[0]
    text = re.sub(r":\w+:`~?(?:crf_anndata\.)?(.*?)`", r"`\1`", text).replace("``", "`")
    text = re.sub(r"^(\w[\w ]*)\n-{3,}$", r"**\1**\n", text, flags=re.MULTILINE)

    def bullet(match: re.Match[str]) -> str:
        term = match[1] if "`" in match[1] else f"`{match[1]}`"
        return f"- {term}: {' '.join(match[2].split())}\n"

    return re.sub(r"^(\S.*)\n((?: {4}.*\n?)+)", bullet, text, flags=re.MULTILINE).strip()


def render() -> str:
    sections = [
        f"## `{name}`\n\n`{name}{signature(item)}`\n\n{as_markdown(inspect.getdoc(item) or '')}\n"
        for name, item in public_objects()
    ]
    return "\n".join([HEAD, *sections])


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
