"""Chromium, and a tab on the dashboard that fails its test on any error in a script."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

_OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# It bounds a hang and asserts nothing about speed.
_PATIENCE_MS = 20_000


@contextmanager
def running_chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("The dashboard's tests need Chromium on PATH (apt-get install chromium).")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=_OFFLINE) as browser:
        yield browser


class Tab:
    def __init__(self, context):
        self.page, self.faults, self.urls = context.new_page(), [], []
        self.page.set_default_timeout(_PATIENCE_MS)
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("console", self._on_console)
        self.page.on("request", lambda request: self.urls.append(request.url))
        self.main = self.page.get_by_role("main")
        self.toast = self.page.locator(".toast")
        self.url = None

    def _on_console(self, message):
        """A breach of the Content-Security-Policy shows here. A refused request is the page's to report."""
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def sign_in(self, api):
        self.url = api.url
        self.page.goto("about:blank")
        self.page.goto(f"{api.url}/#code={api.post('/dashboard/links').json()['secret']}")
        self.page.locator(".sidebar").wait_for()
        return self

    def open(self, name, **params):
        old = self.main.element_handle()
        self.page.goto(f"{self.url}/#/{name}?{urlencode(params)}")
        old.wait_for_element_state("hidden")

    def go(self, title):
        """By the sidebar."""
        self.page.get_by_role("navigation", name="Dashboard").get_by_role("link", name=title).click()
        self.page.get_by_role("heading", name=title, level=1).wait_for()

    def dialog(self, name):
        return self.page.get_by_role("dialog", name=name, exact=True)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def link(self, name, within=None):
        return (within or self.main).get_by_role("link", name=name)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def confirm(self, verb):
        self.button(verb, self.page.locator("dialog.confirm")).click()

    def texts(self, selector, expected):
        expect(self.page.locator(selector)).to_have_text(expected)

    def says(self, text, within=None):
        expect(within or self.main).to_contain_text(text)


@contextmanager
def new_tab(browser):
    # West of Greenwich, where a date that was read as local time would show as the day before.
    options = {"timezone_id": "America/Los_Angeles", "permissions": ["clipboard-read", "clipboard-write"]}
    with browser.new_context(**options) as context:
        yield (tab := Tab(context))
    assert tab.faults == []
