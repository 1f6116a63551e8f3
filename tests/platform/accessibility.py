"""axe, and a check that a page fits its window."""

from axe_playwright_python.sync_playwright import Axe

FIND_SERIOUS_VIOLATIONS = """async (chosen) => {
  const options = { ...chosen, preload: false, resultTypes: ["violations"] };
  const { violations } = await axe.run({ exclude: [".hotel-viewer"] }, options);
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}"""


def check_accessibility(page):
    page.wait_for_load_state()
    page.evaluate(Axe().axe_script)
    # Only the colours differ in the dark.
    for scheme, options in [("light", {}), ("dark", {"runOnly": ["color-contrast"]})]:
        page.emulate_media(color_scheme=scheme)
        violations = page.evaluate(FIND_SERIOUS_VIOLATIONS, options)
        assert not violations, (page.url, scheme, violations)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], page.url
