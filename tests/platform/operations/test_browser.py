from playwright.sync_api import expect


def test_the_api_reference_works_under_the_policy_with_nothing_from_elsewhere(
    committed_arena, live_server, page
):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{live_server.url}/api/docs/")
    page.get_by_placeholder("Filter by tag").fill("bots")  # Only the routes in view are drawn.
    route = page.locator("#operations-bots-bots_list")
    route.get_by_role("button").first.click()
    route.get_by_role("button", name="Try it out").click()
    route.get_by_role("button", name="Execute").click()
    expect(route.locator(".live-responses-table")).to_contain_text("house:random", timeout=60_000)
    assert [url for url in requested if not url.startswith((live_server.url, "data:"))] == []
