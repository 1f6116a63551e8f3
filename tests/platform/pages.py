from html import unescape

from django.utils.html import strip_tags


def get_text(browser, path, **query):
    """Return a page's words, without its markup."""
    response = browser.get(path, query or None)
    assert response.status_code == 200, (path, response.status_code)
    return " ".join(unescape(strip_tags(response.text)).split())
