"""Start the given `worklog review` command, and check that it serves the page's files and the sample's week."""

import subprocess
import sys
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

with subprocess.Popen([*sys.argv[1:], "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
    try:
        address = server.stdout.readline().strip()
        origin, browser = address.partition("/?")[0], build_opener(ProxyHandler({}), HTTPCookieProcessor())
        assert b"main.js" in browser.open(address).read()
        assert b"export" in browser.open(f"{origin}/calendar/view.js").read()
        assert b"Readiness probe" in browser.open(f"{origin}/api/week?day=2026-09-21").read()
    finally:
        server.terminate()
