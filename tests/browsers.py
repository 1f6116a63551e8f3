"""Starts the system's Chromium and Firefox, each with a fresh profile that makes no requests of its own."""

import shutil
from contextlib import contextmanager

import pytest

PLAIN_HOST = "arena.test"
"""Both browsers resolve this name to the loopback address. Unlike localhost, it is not a secure context."""

_CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1",
]
# Marionette's own profile already turns off updates, telemetry and most background requests.
_FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "browser.newtabpage.enabled": False,
    "network.dns.disableIPv6": True,
    "network.dns.localDomains": PLAIN_HOST,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}


def launch_chromium(playwright):
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "Chromium is not installed: ./dev test installs it."
    return playwright.chromium.launch(executable_path=program, args=_CHROMIUM_FLAGS)


@contextmanager
def open_page(browser, errors):
    """Open a tab with cookies of its own. What the page complains of is added to `errors`."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(60_000)
        tab = context.new_page()
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        tab.on("pageerror", lambda error: errors.append(str(error)))
        yield tab
    assert errors == []


@contextmanager
def launch_firefox():
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is not installed: ./dev test installs it."
    with pytest.MonkeyPatch.context() as patch:
        # Without this, a release build ignores the preference that stops it from fetching remote settings.
        patch.setenv("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1")
        driver = Marionette(
            bin=program,
            app="fxdesktop",
            port=0,
            startup_timeout=300,
            headless=True,
            gecko_log="-",
            prefs=_FIREFOX_PREFERENCES,
        )
    try:
        driver.start_session({"timeouts": {"implicit": 60_000}})
        yield FirefoxPage(driver)
    finally:
        driver.cleanup()


class FirefoxPage:
    """A few methods of Playwright's `Page`, so that one test can run in both browsers.

    Playwright needs its own build of Firefox, so Mozilla's Marionette drives the system's. A selector is CSS
    or XPath.
    """

    def __init__(self, driver):
        self._driver = driver

    def goto(self, url):
        self._driver.navigate(url)

    def evaluate(self, function, argument=None):
        return self._driver.execute_script(f"return ({function})(...arguments)", [argument], sandbox=None)

    def wait_for_selector(self, selector):
        return self._driver.find_element("xpath" if selector.startswith("//") else "css selector", selector)

    def text_content(self, selector):
        return self.wait_for_selector(selector).get_property("textContent")

    def input_value(self, selector):
        return self.wait_for_selector(selector).get_property("value")

    def click(self, selector):
        self.wait_for_selector(selector).click()

    def press(self, selector, keys):
        from marionette_driver.keys import Keys

        self.wait_for_selector(selector).send_keys(
            *(getattr(Keys, key.upper(), key) for key in keys.split("+"))
        )

    def set_viewport_size(self, size):
        """A window cannot be as narrow as a phone, so this sizes the page's frame within a large one."""
        self._driver.set_window_rect(width=size["width"] + 100, height=size["height"] + 200)
        with self._driver.using_context("chrome"):
            script = "gBrowser.selectedBrowser.style = `width: ${arguments[0]}px; height: ${arguments[1]}px`"
            self._driver.execute_script(script, [size["width"], size["height"]])
