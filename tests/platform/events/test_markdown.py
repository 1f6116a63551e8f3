import pytest

from hotel_platform.events.markdown import render_first_paragraph, render_markdown

REL = 'rel="nofollow noopener noreferrer"'


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**Four** weeks\r\nof play", "<p><strong>Four</strong> weeks<br>\nof play</p>"),
        ("# Rules", "<h2>Rules</h2>"),
        ("<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>"),
        ("[a](/guide/)", f'<p><a href="/guide/" {REL}>a</a></p>'),
        ("[a](javascript:alert(1))", "<p>[a](javascript:alert(1))</p>"),
        ("[a](steam://run/1)", f"<p><a {REL}>a</a></p>"),
        ("![Map](https://example.test/m.png)", f'<p><a href="https://example.test/m.png" {REL}>Map</a></p>'),
        ('```x" onclick="y\na < b\n```', "<pre><code>a &lt; b\n</code></pre>"),
    ],
)
def test_markdown_gives_only_harmless_html(text, html):
    assert render_markdown(text).strip() == html


def test_a_table_has_no_inline_style_which_the_content_security_policy_forbids():
    html = render_markdown("| Prize |\n|--:|\n| 5 |")
    assert "<td>5</td>" in html


def test_the_first_paragraph_skips_headings_and_lists():
    assert (
        render_first_paragraph("# Hi\n\n- a\n\nThe *first*.\n\nMore.").strip() == "<p>The <em>first</em>.</p>"
    )
    assert render_first_paragraph("# Only a heading") == ""
