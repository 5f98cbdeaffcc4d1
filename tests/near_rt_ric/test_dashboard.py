"""The dashboard in a real browser, on the four real services."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.stacks import TIMEOUT_S

SOME_ASLEEP = re.compile(r"^[1-9]\d* of 14$")
PIXELS_OF_COLOUR = """(canvas, name) => {
    const wanted = parseInt(`${getComputedStyle(canvas).getPropertyValue(name).slice(1)}ff`, 16);
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const pixels = new DataView(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    let count = 0;
    for (let at = 0; at < pixels.byteLength; at += 4) count += pixels.getUint32(at) === wanted;
    return count;
}"""

expect.set_options(timeout=1000 * TIMEOUT_S)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which(os.environ.get("LEANRIC_CHROMIUM", "chromium"))
    if not chromium:
        pytest.skip("no chromium on PATH; LEANRIC_CHROMIUM names another")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def url(stack):
    return f"{stack.url}/"


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        page = context.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


def button(page, name):
    return page.get_by_role("button", name=name)


def test_cells_sleep_and_wake_with_the_xapp(page, stack, url):
    console, requests = [], []
    page.on("console", lambda message: console.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{url}#token={stack.token}")
    expect(page.locator("#asleep")).to_have_text(SOME_ASLEEP)
    expect(page.locator("#energy")).to_have_text(re.compile(r"^[1-9]\d*\.\d%$"))
    expect(page.locator("#power-baseline")).to_have_text(re.compile(r"^Baseline \d"))
    assert page.url == url
    awake_pixels = page.locator("#map").evaluate(PIXELS_OF_COLOUR, "--awake")

    button(page, "Stop es-xapp").click()
    expect(page.locator("#asleep")).to_have_text("0 of 14")
    expect(page.locator("#clock")).not_to_have_text(page.locator("#clock").inner_text())
    assert page.locator("#map").evaluate(PIXELS_OF_COLOUR, "--awake") > awake_pixels > 0
    assert page.locator("#power-chart").evaluate(PIXELS_OF_COLOUR, "--own") > 0

    button(page, "Start es-xapp").click()
    expect(page.locator("#asleep")).to_have_text(SOME_ASLEEP)
    assert not console
    assert all(request.startswith(url) and stack.token not in request for request in requests)


def test_a_change_asks_for_the_token_and_all_works_by_keyboard(page, stack, url):
    page.goto(url)
    expect(page.locator("#connection")).to_have_text("Live")
    page.locator("#map").press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#cell")).to_contain_text(f"{stack.get('nodes/node-0/cells')[1]['name']} is ")

    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_label("Token or link")).to_be_focused()
    page.keyboard.insert_text("wröng…")
    page.keyboard.press("Enter")
    expect(page.locator("#token-error")).to_have_text("The RIC refused the last token.")
    assert stack.state("vran-xapp") == "running"

    page.keyboard.insert_text(f"{url}#token={stack.token}")
    page.keyboard.press("Enter")
    expect(button(page, "Start vran-xapp")).to_be_focused()
    assert stack.state("vran-xapp") == "stopped"
    page.keyboard.press("Enter")
    expect(button(page, "Stop vran-xapp")).to_be_focused()


def test_closed_reads_ask_for_the_token(page, new_stack):
    closed = new_stack(open_reads=False)
    closed.start("ric")
    closed.wait_for(lambda: closed.get("health/ready"))
    page.goto(closed.url)
    button(page, "Cancel").click()
    expect(page.locator("#connection")).to_have_text("Locked")
    button(page, "Enter the token").click()
    page.get_by_label("Token or link").fill(closed.token)
    button(page, "Use token").click()
    expect(page.locator("#connection")).to_have_text("No E2 node")


def test_markup_stays_text_and_long_names_fit_a_phone(page, stack, url):
    name = "<b>" + "x" * 80 + "</b>"
    xapps = [stack.get("xapps")[0] | {"name": name, "policy": name, "last_error": name}]
    cells = [cell | {"name": name} for cell in stack.get("nodes/node-0/cells")]
    page.route("**/xapps", lambda route: route.fulfill(json=xapps))
    page.route("**/cells", lambda route: route.fulfill(json=cells))
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(url)
    expect(page.locator("#connection")).to_have_text("Live")
    page.locator("#map").press("ArrowRight")
    for place in ("#cell", "#xapps th", "#xapp-faults"):
        expect(page.locator(place)).to_contain_text(name)
    assert page.locator("b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_says_when_the_ric_or_the_node_is_lost_and_recovers(page, stack, url):
    page.goto(url)
    connection = page.locator("#connection")
    expect(connection).to_have_text("Live")
    for service, state in (("ric", "Connection lost"), ("e2-node", "Node offline")):
        stack.stop(service)
        expect(connection).to_have_text(state)
        expect(page.locator("#notice")).to_be_visible()
        stack.start(service)
        expect(connection).to_have_text("Live")
        expect(page.locator("#notice")).to_be_hidden()
