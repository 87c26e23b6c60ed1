"""The interface on a loopback port, and a headless Chromium to look at it with."""

import shutil
import socket
import threading
from contextlib import contextmanager

import lxml.html
import uvicorn

PATIENCE = 60_000  # milliseconds, for a machine under load

SCRIPTS = "//script | //@*[starts-with(name(), 'on') or starts-with(., 'javascript:')]"

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def serving(app):
    """Gives the origin at which the application answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "These tests need chromium on PATH: infra/install-services.sh installs it"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def watched_page(browser, origin, *, console_of=""):
    """A page that fails the test if it logs an error or asks for anything outside `origin`.

    `console_of` is the path under which errors are ours. Playwright sets timers in a page that it
    waits for, and a sandbox logs them as blocked script. So that error counts only for a page
    that has script of its own.
    """
    faults, blocked = [], set()

    def on_console(message):
        source = message.location["url"]
        theirs = source.startswith(origin) and not source.startswith(origin + console_of)
        if message.text.startswith("Blocked script execution") and source:
            blocked.add(source)
        elif message.type == "error" and not theirs:
            faults.append(f"{message.text} at {source}")

    def on_request(request):
        if not request.url.startswith((f"{origin}/", "data:", "blob:")):
            faults.append(f"Request for {request.url}")

    with browser.new_context(base_url=origin) as context:
        context.set_default_timeout(PATIENCE)
        context.on("console", on_console)
        context.on("request", on_request)
        context.on("weberror", lambda thrown: faults.append(str(thrown.error)))
        yield context.new_page()
        for url in blocked:
            faults += lxml.html.fromstring(context.request.get(url).body()).xpath(SCRIPTS)
    assert not faults, faults
