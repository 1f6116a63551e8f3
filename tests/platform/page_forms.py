"""Reading a page's forms, and sending them as a browser does."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from django.test import Client


@dataclass
class PageForm:
    action: str
    question: str
    values: list[tuple[str, str]] = field(default_factory=list)
    """Its hidden fields and ticked boxes."""

    def send(self, browser, **typed):
        data = {name: [value for each, value in self.values if each == name] for name, _ in self.values}
        return browser.post(self.action, data | typed)


class _Parser(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.path, self.forms = path, []

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self.forms.append(PageForm(attrs.get("action", self.path), attrs.get("data-confirm", "")))
        elif tag == "input" and (attrs.get("type") == "hidden" or "checked" in attrs):
            self.forms[-1].values.append((attrs["name"], attrs.get("value", "on")))


def find_form(response, action=None):
    """The first form that posts to this path, by default the page's own."""
    parser = _Parser(response.request["PATH_INFO"])
    parser.feed(response.text)
    posting = (form for form in parser.forms if "csrfmiddlewaretoken" in dict(form.values))
    return next(form for form in posting if form.action == (action or parser.path))


def copy_browser(browser):
    """The same browser, but it misses the responses that the original gets from now on."""
    twin = Client(enforce_csrf_checks=True)
    twin.cookies.load({name: cookie.value for name, cookie in browser.cookies.items()})
    return twin
