import os

import pytest
from playwright.sync_api import expect, sync_playwright

from support.history import D
from support.review import Server, answered
from support.run import program


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """One for each module, as Playwright keeps an event loop running that other tests must not find."""
    expect.set_options(timeout=20_000)
    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.environ["PATH"]}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), env=environment)


@pytest.fixture
def serve():
    servers = []

    def start(*arguments, **options):
        servers.append(Server(*(arguments or ("--period", D, "--no-browser")), **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def visit(browser, serve):
    """Open the page. The test fails if a script does, if the policy stops anything, or if another host is asked."""
    contexts, faults = [], []

    def open_page(period=D, flags=(), width=1440, height=900, **options):
        server = serve("--period", period, "--no-browser", *flags)
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.server = server
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console",
            lambda said: "status of 4" in said.text or "net::ERR" in said.text or faults.append(said.text),
        )
        page.on("request", lambda request: server.origin in request.url or faults.append(request.url))
        page.goto(server.address)
        return answered(page)

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
