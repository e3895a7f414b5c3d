"""Draws docs/report.png from the report on the conformance programs: its summary in light, and a diff in dark."""

import base64
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from playwright.sync_api import Browser, Page, sync_playwright

_ROOT = Path(__file__).resolve().parent.parent
_WIDTH, _HEIGHT = 1040, 1000


def _open(browser: Browser, report: Path, scheme: Literal["light", "dark"]) -> Page:
    page = browser.new_page(viewport={"width": _WIDTH, "height": _HEIGHT}, color_scheme=scheme)
    page.goto(report.as_uri())
    return page


def _draw(browser: Browser, report: Path) -> None:
    summary, files = _open(browser, report, "light"), _open(browser, report, "dark")
    files.locator(".file", has_text="hazard_large_shared.cu").locator("summary").click()
    files.wait_for_selector(".diff")
    files.evaluate("document.getElementById('files').scrollIntoView(); scrollBy(0, -24)")
    files.mouse.move(0, 0)
    pictures = (base64.b64encode(each.screenshot()).decode() for each in (summary, files))
    both = browser.new_page(viewport={"width": 2 * _WIDTH, "height": _HEIGHT})
    images = "".join(f'<img src="data:image/png;base64,{each}">' for each in pictures)
    both.set_content(f'<body style="display: flex; margin: 0">{images}')
    both.screenshot(path=_ROOT / "docs/report.png")


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        command = [sys.executable, "-c", "from warp2wave.cli.main import main; main()", "check"]
        programs = shutil.copytree(_ROOT / "tests/conformance", Path(folder, "conformance"))  # it names the page
        subprocess.run([*command, "--report", report], cwd=programs, stdout=subprocess.DEVNULL, check=False)
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        _draw(playwright.chromium.launch(executable_path=program), report)


if __name__ == "__main__":
    main()
