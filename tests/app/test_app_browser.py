"""The page in headless Chromium, against the real command."""

import hashlib
import os
import shutil
import subprocess
import sys
from urllib.parse import urlencode

import ezdxf
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from rooms import asymmetric_room
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from roomshape.datasets import relabel
from roomshape.geometry import polygons
from roomshape.room import Layout, Room

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
FLAGS = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --enable-unsafe-swiftshader"""
MARKUP = "<img src=x onerror=alert(1)> {{7*7}} & '\"`$.jpg"
PATIENCE_MS = 60_000

pytestmark = pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="no chromium on PATH")
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rooms")


@pytest.fixture(scope="module")
def address(folder, model_path, tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "stderr"
    command = [sys.executable, "-m", "roomshape", "app", folder, "--port", "0", "--model", model_path]
    # NiceGUI would take these as a sign that it runs in its own test fixtures.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    with log.open("w") as stderr:
        server = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=environment,
            text=True,
        )
    with server:
        try:
            yield server.stdout.readline().strip() or pytest.fail(log.read_text())
        finally:
            server.terminate()
    assert "Traceback" not in log.read_text(), log.read_text()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS.split())
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, address):
    """Opens tabs, and fails the test on a script error, a dialog or a request to any other server."""
    faults = []
    context = browser.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    context.on("request", lambda r: r.url.startswith((address, "blob:", "data:")) or faults.append(r.url))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def open_tab(path="", *, webgl=False, **query):
        page = context.new_page()
        if not webgl:  # Without a GPU it takes seconds.
            page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
        page.goto(f"{address}{path}?{urlencode(query)}")
        page.wait_for_function("window.did_handshake")
        return page

    yield open_tab
    context.close()
    assert not faults


def centre(page, view, handle):
    box = page.locator(f'.{view} [data-handle="{handle}"]').bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def drag(page, start_px, by_px, release=True):
    page.mouse.move(*start_px)
    page.mouse.down()
    page.mouse.move(*(start_px + by_px), steps=3)
    if release:
        page.mouse.up()


def saved_after(page, path, action):
    """Do something, and wait until the page shows the file that it saved."""
    before = hashlib.sha256(path.read_bytes()).hexdigest()
    action()
    expect(page.locator(".saved")).not_to_have_attribute("data-revision", before)
    expect(page.locator(".saved")).to_have_attribute(
        "data-revision", hashlib.sha256(path.read_bytes()).hexdigest()
    )
    return Room.load(path)


def test_upload_toggle_drag_scale_download_and_reload(visit, folder, panorama):
    page, path = visit(webgl=True), folder / "hall.json"
    page.set_input_files("#upload", {"name": "hall.jpg", "mimeType": "image/jpeg", "buffer": panorama()})
    expect(page.locator('.picture .board[data-loaded*="hall.json"]')).to_be_visible()
    expect(page.locator(".model[data-loaded]")).to_be_visible()
    expect(page.locator(".picture path.ambiguous")).to_be_visible()
    predicted = Room.load(path)

    opened = saved_after(page, path, page.get_by_role("switch", name="Opening 1").click)
    assert opened.corrected and opened.layout().area_m2 > predicted.enclosed.area_m2 + 2

    corner = int(predicted.enclosed.corners.sum(axis=1).argmin())
    moved = saved_after(page, path, lambda: drag(page, centre(page, "plan", f"corner-{corner}"), [-15, 10]))
    shift_m = moved.enclosed.corners[corner] - predicted.enclosed.corners[corner]
    assert shift_m[0] < -0.1 and shift_m[0] / shift_m[1] == pytest.approx(1.5, abs=0.1)

    page.mouse.click(
        *centre(page, "plan", f"wall-{(corner - 1) % len(moved.enclosed.walls)}") + np.array([0, 30])
    )
    west = int(polygons.edges_under(moved.layout().corners, np.array([[-3.0, 0.0]]))[0][0])
    expect(page.locator(".inspector .q-select")).to_contain_text(f"Wall {west + 1}")
    page.get_by_label("Length", exact=True).fill("5,5 m")
    scaled = saved_after(page, path, lambda: page.keyboard.press("Enter"))
    assert (scaled.layout().walls[west].length_m, scaled.camera.height_source) == (5.5, "wall")

    page.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.get_by_text("Drawing for CAD").click()
    assert download.value.suggested_filename == "hall.dxf"
    outline = ezdxf.readfile(download.value.path()).modelspace().query("LWPOLYLINE").first
    factor = scaled.camera.height_m / moved.camera.height_m
    np.testing.assert_allclose(list(outline.vertices()), moved.layouts["chosen"].corners * factor, atol=1e-3)

    figures = page.locator(".area").inner_text()
    page.reload()
    expect(page.get_by_role("switch", name="Opening 1")).to_be_checked()
    expect(page.locator(".area")).to_have_text(figures)
    expect(page.locator(".plan")).to_contain_text(f"{west + 1}· 5.5")
    assert Room.load(path) == scaled


def test_editing_in_the_picture_and_by_keyboard(visit, folder, save_room):
    path = save_room(folder / "study.json")
    page = visit(room="study.json")

    def press(key):
        return saved_after(page, path, lambda: page.keyboard.press(key))

    def pixel(x_m, y_m, z_m):
        box = page.locator(".picture image").bounding_box()
        xy_px = Room.load(path).view.project(np.array([x_m, y_m, z_m - 1.45]))[0]
        return np.array([box["x"], box["y"]]) + (xy_px + 0.5) * box["width"] / 512

    np.testing.assert_allclose(centre(page, "picture", "corner-5"), pixel(-1.5, 2.6, 0), atol=1)
    room = saved_after(
        page, path, lambda: drag(page, pixel(-1.5, 2.6, 0), pixel(-2, 2.2, 0) - pixel(-1.5, 2.6, 0))
    )
    np.testing.assert_allclose(room.enclosed.corners[[0, 5]], [[-2, -2], [-2, 2.2]], atol=0.05)
    assert not press("Control+z").corrected and press("Control+Shift+z") == room

    room = saved_after(
        page, path, lambda: drag(page, pixel(0, 2.2, 2.6), pixel(0, 2.2, 3) - pixel(0, 2.2, 2.6))
    )
    assert room.ceiling_height_m == pytest.approx(3, abs=0.05)

    page.keyboard.press("w")
    room = saved_after(page, path, lambda: page.mouse.click(*pixel(-0.5, 2.2, 1.5)))
    np.testing.assert_allclose(np.mean(room.windows[1].ends_m, axis=0), [-0.5, 2.2], atol=0.05)
    assert press("Shift+ArrowRight").windows[1].ends_m[0][0] == pytest.approx(
        room.windows[1].ends_m[0][0] + 0.1
    )
    page.get_by_label("Sill").fill("0")
    assert press("Enter").windows[1].bottom_m == 0
    assert len(press("Delete").windows) == 1

    room = saved_after(page, path, lambda: page.mouse.dblclick(*centre(page, "plan", "wall-4")))
    assert len(room.enclosed.walls) == 7 and len(press("Delete").enclosed.walls) == 6
    assert press("e").layout().area_m2 == room.extended.area_m2 and "chosen" not in press("1").layouts

    page.get_by_label("Length", exact=True).fill("120")
    page.keyboard.press("Enter")
    expect(page.get_by_text("check its unit")).to_be_visible()


def test_two_tabs_lose_nothing_silently(visit, folder, save_room):
    path = save_room(folder / "den.json")
    first, second = visit(room="den.json"), visit(room="den.json")
    drag(second, centre(second, "plan", "corner-0"), [-15, 0], release=False)
    opened = saved_after(first, path, lambda: first.keyboard.press("1"))
    second.mouse.up()
    expect(second.get_by_text("your last change was not saved")).to_be_visible()
    expect(second.get_by_role("switch", name="Opening 1")).to_be_checked()
    assert Room.load(path) == opened

    both = saved_after(second, path, lambda: drag(second, centre(second, "plan", "corner-0"), [-15, 0]))
    assert both.openings[0].open and both.enclosed.area_m2 > opened.enclosed.area_m2
    expect(first.locator(".area")).to_have_text(second.locator(".area").inner_text())
    expect(first.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_file_name_holding_markup_is_shown_as_text(visit, panorama):
    page, title = visit(), MARKUP.removesuffix(".jpg")
    files = [
        {"name": n, "mimeType": "image/jpeg", "buffer": b}
        for n, b in ((MARKUP, panorama(1)), (f"b{MARKUP}", b"text"))
    ]
    page.set_input_files("#upload", files)
    expect(page.locator(".q-notification")).to_contain_text(f"b{MARKUP}: ")
    for _ in range(2):
        expect(page.locator(".room-name")).to_have_text(title)
        expect(page.locator('.room[aria-current="true"] .name')).to_have_text(title)
        expect(page).to_have_title(f"{title} · roomshape")
        expect(page.locator(".picture .board[data-loaded]")).to_be_visible()
        assert page.locator("img").count() == 0
        page.reload()


def test_the_websocket_of_the_page_refuses_another_origin(address):
    socket = address.replace("http", "ws", 1) + "_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    with connect(socket, origin=address.rstrip("/"), proxy=None) as own:
        assert "sid" in own.recv()
    with pytest.raises(InvalidStatus, match="403"), connect(socket, origin="http://example.com", proxy=None):
        pass


def test_dropped_and_waiting_images_are_measured(visit, folder, panorama):
    (folder / "waiting.jpg").write_bytes(panorama(2))
    page = visit()
    page.get_by_role("button", name="Measure 1 new").click()
    expect(page.locator(".room", has_text="waiting")).to_contain_text("confident")
    dropped = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "dropped.jpg"));
            return transfer;
        }""",
        list(panorama(3)),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator(".room-name")).to_have_text("dropped")
    assert (folder / "dropped.jpg").read_bytes() == panorama(3)


def test_relabelling_takes_one_key_a_room(visit, folder):
    corners_m = np.array([[-2, -2], [2, -2], [2, 0.5], [5, 0.5], [5, 4], [3.5, 4], [3.5, 2], [-2, 2]])
    label = asymmetric_room().edited(layouts={"extended": Layout.from_corners(corners_m)}, openings=[])
    proposals = relabel.propose(label)
    for name in ("set-a", "set-b"):
        relabel.apply_choice(label, proposals[0], automatic=True).save(folder / f"{name}.json")
    page = visit("relabel")
    expect(page.locator(".proposal")).to_have_count(len(proposals))
    page.keyboard.press("2")
    expect(page.locator(".room-name")).to_have_text("set-b")
    page.keyboard.press("0")
    expect(page.get_by_text("Every occluded room has your choice")).to_be_visible()
    first, second = (Room.load(folder / f"{name}.json") for name in ("set-a", "set-b"))
    np.testing.assert_allclose(first.enclosed.corners, proposals[1].corners_m)
    assert second.enclosed.area_m2 == second.extended.area_m2
    assert (relabel.chosen_by(first), first.corrected) == ("person", True)
    page.keyboard.press("Control+z")
    expect(page.get_by_text("1 of 2 chosen")).to_be_visible()
    assert relabel.chosen_by(Room.load(folder / "set-b.json")) == "automatic"
