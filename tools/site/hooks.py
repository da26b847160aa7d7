"""Adds to the site what lies outside docs/: the README, the source files that pages link to, and the C++ reference."""

import re
import subprocess
import tempfile
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[2]
OUTWARD_LINK = re.compile(r"\]\(\.\./([\w./-]+)\)")


def home_page() -> str:
    """The README, with its links as they would be in docs/."""
    text = re.sub(r"\]\((?!\w+:|#)", "](../", (ROOT / "README.md").read_text())
    return text.replace("](../docs/", "](")


def cpp_reference() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        settings = (ROOT / "tools/site/Doxyfile").read_text() + f"OUTPUT_DIRECTORY = {folder}\nHTML_OUTPUT = cpp\n"
        subprocess.run(["doxygen", "-"], input=settings, text=True, cwd=ROOT, check=True)
        if not Path(folder, "cpp/classtyke_1_1Session.html").exists():
            raise PluginError("the C++ reference lacks tyke::Session")
        return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*.*")}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    files.append(File.generated(config, "index.md", content=home_page()))
    linked = {name for page in files.documentation_pages() for name in OUTWARD_LINK.findall(page.content_string)}
    added = {f"source/{name}.txt": (ROOT / name).read_bytes() for name in linked}
    for name, content in (added | cpp_reference()).items():
        files.append(File.generated(config, name, content=content))
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    return OUTWARD_LINK.sub(r"](source/\1.txt)", markdown)
