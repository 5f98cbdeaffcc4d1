"""What the dashboard costs a browser with 1,000 cells: the CPU time of the page's thread, which draws each frame."""

import tempfile
from pathlib import Path

from playwright.sync_api import CDPSession, expect

from leanric.scenario.load import load_scenario
from tests.browser import button, chromium
from tests.stacks import LiveStack

WATCH_S = 5
FRAMES = 40


def cpu_ms(session: CDPSession) -> float:
    metrics = session.send("Performance.getMetrics")["metrics"]
    return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")


def main() -> None:
    scenario = load_scenario("city", ["sites.count=500", "start_s=4h", "es.policy=idle", "vran.policy=legacy"])
    with tempfile.TemporaryDirectory() as folder, LiveStack(Path(folder), scenario, speed=20) as stack:
        stack.start()
        stack.wait_for(lambda: (stack.get("nodes/node-0") or {}).get("step", 0) >= 3)
        stack.call("PATCH", "nodes/node-0/simulator", json={"paused": True}).raise_for_status()
        print(f"{len(stack.get('nodes/node-0/cells'))} cells, {len(stack.get('nodes/node-0/ues')['cell'])} users drawn")
        with chromium() as browser:
            page = browser.new_page(viewport={"width": 1366, "height": 790})
            page.goto(stack.url)
            expect(page.locator("#connection")).to_have_text("Paused")
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable")
            page.wait_for_timeout(2000)

            before = cpu_ms(session)
            page.wait_for_timeout(1000 * WATCH_S)
            print(f"watching: {(cpu_ms(session) - before) / WATCH_S:.0f} ms a second")

            button(page, "Zoom in").click()
            page.mouse.move(200, 450)
            page.mouse.down()
            before = cpu_ms(session)
            page.mouse.move(200 + 6 * FRAMES, 450, steps=FRAMES)
            print(f"dragging the map: {(cpu_ms(session) - before) / FRAMES:.1f} ms a frame")


if __name__ == "__main__":
    main()
