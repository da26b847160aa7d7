"""The page of examples/web classifies digits that are drawn on it, in a real browser."""

import functools
import http.server
import queue
import subprocess
import threading
import urllib.parse

import pytest

from compiling import succeed, xsimd_alone
from harness import REPOSITORY

pytestmark = pytest.mark.wasm

# Draws each stroke on the page, and sends what it then shows to the test's server.
DRIVER = """<!doctype html><iframe src="index.html" width="600" height="600"></iframe><script type="module">
const turns = Array.from({length: 25}, (_, i) => i * Math.PI / 12);
const oval = turns.map((turn) => [128 + 52 * Math.sin(turn), 128 - 108 * Math.cos(turn)]);
const strokes = [oval, [[132, 15], [132, 240]], [[75, 22], [195, 22], [165, 110], [100, 240]]];
const find = (tag) => frames[0].document.querySelector(tag);
while (find("output")?.textContent !== "Ready") await new Promise((wake) => setTimeout(wake, 50));
const shown = strokes.map((points) => {
  find("button").click();
  const box = find("canvas").getBoundingClientRect();
  const send = (type, [x, y]) =>
    find("canvas").dispatchEvent(new PointerEvent(type, {clientX: box.left + x, clientY: box.top + y}));
  send("pointerdown", points[0]);
  for (const point of points) send("pointermove", point);
  send("pointerup", points.at(-1));
  return find("output").textContent;
});
fetch("shown?" + encodeURIComponent(shown.join(";")));
</script>"""


def test_drawn_digits_are_classified(tmp_path):
    site, reports = tmp_path / "site", queue.Queue()
    succeed(REPOSITORY / "examples/web/build.sh", xsimd_alone(tmp_path) / "include", site)
    (site / "driver.html").write_text(DRIVER)

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path.startswith("/shown?"):
                reports.put(urllib.parse.unquote(self.path.removeprefix("/shown?")))
            super().do_GET()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-proxy-server"]
        flags += [f"--user-data-dir={tmp_path}/profile", "--remote-debugging-port=0"]  # the port keeps it running
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        with subprocess.Popen(["chromium", *flags, f"http://127.0.0.1:{server.server_port}/driver.html"]) as browser:
            try:
                shown = reports.get(timeout=120)
            finally:
                browser.terminate()
                server.shutdown()
    assert [each.split()[0] for each in shown.split(";")] == ["0", "1", "7"], shown
