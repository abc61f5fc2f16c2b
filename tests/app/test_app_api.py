import io
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import ezdxf
import pytest
from fastapi import WebSocket
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from roomshape import Estimator, cli
from roomshape.app import server
from roomshape.app.api import create_api
from roomshape.app.folder import Folder
from roomshape.app.guard import Access
from roomshape.app.workspace import Workspace
from roomshape.errors import RoomshapeError
from roomshape.export import FORMATS
from roomshape.room import Room

TOKEN = "sixteen-letters-or-more"


@pytest.fixture(scope="module")
def estimator(model_path):
    return Estimator(model_path, threads=1)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "rooms"


@pytest.fixture
def connect(folder, estimator):
    """A client that calls the application in this process: no socket is opened, whatever the address."""

    def make(address="127.0.0.1", token=None, names=(), pictures=(), queue=32, model=estimator):
        api = create_api(
            Workspace(Folder(folder, pictures), model, 1, queue), Access.for_address(address, token, names)
        )

        @api.websocket("/socket")
        async def greet(socket: WebSocket):
            await socket.accept()
            await socket.send_text("hello")

        return TestClient(api, base_url="http://localhost:8360", follow_redirects=False)

    return make


def greets(client, **headers):
    try:
        with client.websocket_connect("ws://localhost:8360/socket", headers=headers) as socket:
            return socket.receive_text() == "hello"
    except WebSocketDisconnect:
        return False


def test_an_image_posted_either_way_gives_the_room_and_nothing_is_kept(connect, panorama, folder):
    client = connect()
    bare = client.post("/api/predict?camera_height=1,45 m&name=hall.jpg", content=panorama())
    form = client.post(
        "/api/predict", files={"image": ("hall.jpg", panorama())}, data={"camera_height": "145cm", "fov": ""}
    )
    room = Room.model_validate_json(bare.content)
    assert room.enclosed.area_m2 == pytest.approx(17.5, rel=0.05)
    assert (room.image.path, room.camera.height_source, len(room.openings)) == ("hall.jpg", "given", 1)
    assert form.content == bare.content and not folder.exists()


@pytest.mark.parametrize("export", FORMATS)
def test_every_export_is_served(connect, panorama, save_room, folder, export):
    save_room(folder / "attic" / "my hall.json")
    client = connect()
    for answer in (
        client.post(f"/api/predict?format={export}&name=my hall.jpg", content=panorama()),
        client.get(f"/api/rooms/attic/my hall.json?format={export}"),
    ):
        assert answer.status_code == 200 and len(answer.content) > 100
        assert answer.headers["content-type"].startswith(FORMATS[export].media_type)
        assert unquote(answer.headers["content-disposition"]).endswith(
            "my hall" + FORMATS[export].download_suffix
        )
        assert str(folder).encode() not in answer.content


def test_an_export_shows_the_layout_asked_for(connect, save_room, folder):
    save_room(folder / "hall.json")
    drawing = ezdxf.read(io.StringIO(connect().get("/api/rooms/hall.json?format=dxf&layout=extended").text))
    outline = drawing.modelspace().query("LWPOLYLINE").first
    assert max(x for x, _ in outline.vertices()) == pytest.approx(4.8)


@pytest.mark.parametrize(
    ("query", "content", "cause"),
    [
        ("", b"", "empty"),
        ("name=notes.txt", b"not a picture", "notes.txt: "),
        ("camera_height=tall", None, "'tall'"),
        ("camera_height=1.5&ceiling_height=2.5", None, "not both"),
        ("camera_hieght=1.5", None, "camera_hieght"),
        ("fov=nan", None, "fov"),
        ("fov=-3", None, "field of view"),
    ],
)
@pytest.mark.parametrize("path", ["/api/predict", "/api/rooms"])
def test_bad_input_gets_its_cause_and_leaves_nothing(connect, panorama, folder, path, query, content, cause):
    answer = connect().post(f"{path}?{query}", content=panorama() if content is None else content)
    assert answer.status_code == 422 and cause in answer.json()["detail"]
    assert not list(folder.glob("*"))


def test_a_picture_that_fails_late_is_not_kept(connect, panorama, folder):
    answer = connect().post("/api/rooms?name=cut.jpg", content=panorama()[:1500])
    assert answer.status_code == 422 and answer.json()["detail"].startswith("cut.jpg: ")
    assert not list(folder.glob("*"))


def test_uploading_again_keeps_a_correction(connect, panorama, folder):
    client = connect()
    assert client.post("/api/rooms", files={"image": ("../hall.jpg", panorama())}).json() == {
        "name": "hall.json"
    }
    Room.load(folder / "hall.json").edited(ceiling_height_m=3.3, corrected=True).save(folder / "hall.json")
    again = [
        client.post(f"/api/rooms?name={name}", content=panorama(seed)).json()["name"]
        for name, seed in [("hall.jpg", 0), ("hall.jpg", 1), ("hall.png", 2)]
    ]
    assert again == ["hall.json", "hall-2.json", "hall-png.json"]
    assert client.get("/api/rooms/hall.json").json()["ceiling_height_m"] == 3.3
    assert [row["state"] for row in client.get("/api/rooms").json()] == [
        "predicted",
        "predicted",
        "corrected",
    ]


def test_a_picture_outside_the_folder_is_read_only_when_its_folder_is_named(
    connect, save_room, folder, tmp_path
):
    save_room(folder / "hall.json", tmp_path / "photos" / "hall.jpg")
    save_room(tmp_path / "photos" / "other.json")
    closed, opened = connect(), connect(pictures=[tmp_path / "photos"])
    for path in ("/pictures/view?name=hall.json", "/api/rooms/hall.json?format=overlay"):
        assert closed.get(path).status_code == 404 and opened.get(path).status_code == 200
    for path in ("/model?name=hall.json", "/api/rooms/hall.json?format=glb"):
        assert len(closed.get(path).content) < len(opened.get(path).content) / 2  # It has no texture.
    for path in ("/pictures/view?name=../photos/hall.jpg", "/api/rooms/%2E%2E/photos/other.json"):
        assert opened.get(path).status_code == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "example.com"},
        {"host": "localhost.example.com:8360"},
        {"host": "localhost:8360@example.com"},
        {"host": "192.0.2.7:8360"},
        {"origin": "http://example.com"},
        {"origin": "http://localhost:9999"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"},
    ],
)
def test_other_hosts_and_origins_are_refused(connect, panorama, folder, headers):
    client = connect()
    assert client.get("/api/rooms", headers=headers).status_code == 403
    assert client.post("/api/rooms", content=panorama(), headers=headers).status_code == 403
    assert not greets(client, **headers) and not folder.exists()


@pytest.mark.parametrize("host", ["localhost:8360", "127.0.0.1:8360", "[::1]:8360", "LOCALHOST"])
def test_the_page_itself_is_let_in(connect, host):
    headers = {"host": host, "origin": f"http://{host}", "sec-fetch-site": "same-origin"}
    assert connect().get("/api/rooms", headers=headers).json() == [] and greets(connect(), **headers)


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.7"])
def test_beyond_loopback_everything_needs_the_token(connect, address):
    made = Access.for_address(address).token
    assert len(made) >= 32 and made != Access.for_address(address).token
    client = connect(address, TOKEN)
    for headers in ({}, {"authorization": "Bearer wrong"}, {"cookie": "roomshape-8360=wrong"}):
        assert {
            client.get(p, headers=headers).status_code for p in ("/", "/docs", "/api/rooms", "/?token=é")
        } == {401}
        assert not greets(client, **headers)
    bearer = {"authorization": f"Bearer {TOKEN}"}
    assert client.get("/api/rooms", headers={**bearer, "host": "192.0.2.7:8360"}).status_code == 200
    assert client.get("/api/rooms", headers={**bearer, "host": "example.com"}).status_code == 403
    link = client.get(f"/?token={TOKEN}")
    assert link.headers["location"] == "/" and "HttpOnly" in link.headers["set-cookie"]
    assert client.get("/api/rooms").status_code == 200 and greets(client)


def test_loopback_needs_no_token_unless_it_is_behind_a_proxy():
    assert Access.for_address("127.0.0.1").token is Access.for_address("::1").token is None
    proxied = Access.for_address("127.0.0.1", host_names=["Rooms.example.com"])
    assert proxied.token and proxied.knows_host("rooms.example.com")
    with pytest.raises(RoomshapeError, match="16 to"):
        Access.for_address("0.0.0.0", "")


def test_the_command_puts_the_token_in_its_link(monkeypatch, capsys, model_path, folder):
    class Unbound:
        __enter__, __exit__ = lambda self: self, lambda *_: None

        def getsockname(self):
            return "192.0.2.7", 8360

    served = []
    monkeypatch.delenv("ROOMSHAPE_TOKEN", raising=False)
    monkeypatch.setattr(server, "listen", lambda *_: Unbound())
    monkeypatch.setattr(server, "serve", lambda _, access, __: served.append(access))
    with pytest.raises(SystemExit, match="0"):
        cli.main(["app", str(folder), "--host", "192.0.2.7", "--model", str(model_path)])
    assert capsys.readouterr().out == f"http://192.0.2.7:8360/?token={served[0].token}\n"


def test_a_port_in_use_is_one_line(capsys):
    with server.listen("127.0.0.1", 0) as taken, pytest.raises(SystemExit, match="1"):
        cli.main(["app", "--port", str(taken.getsockname()[1])])
    assert "see --host and --port" in capsys.readouterr().err


def test_an_upload_over_the_limit_is_refused_with_or_without_a_length(connect):
    client, large = connect(), os.urandom(1_000_001)
    for body in ({"content": large}, {"content": iter([large])}, {"files": {"image": large}}):
        answer = client.post("/api/predict", **body)
        assert answer.status_code == 413 and "limit of 1 MB" in answer.json()["detail"]


def test_a_full_queue_says_so_and_recovers(connect, estimator, panorama):
    started, go_on = threading.Semaphore(0), threading.Event()

    class Slow:
        def predict(self, *arguments, **options):
            started.release()
            go_on.wait(20)
            return estimator.predict(*arguments, **options)

    with connect(queue=2, model=Slow()) as client, ThreadPoolExecutor(2) as threads:
        waiting = [threads.submit(client.post, "/api/predict", content=panorama()) for _ in range(2)]
        assert started.acquire(timeout=20) and started.acquire(timeout=20)
        refused = client.post("/api/predict", content=panorama())
        go_on.set()
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert "queue is full" in refused.json()["detail"]
        assert [request.result().status_code for request in waiting] == [200, 200]
        assert client.post("/api/predict", content=panorama()).status_code == 200


def test_requests_at_once_each_get_their_own_answer(connect, panorama):
    heights_m = [1 + n / 20 for n in range(16)]
    with connect() as client, ThreadPoolExecutor(16) as threads:
        answers = threads.map(
            lambda m: client.post(f"/api/predict?camera_height={m}", content=panorama()), heights_m
        )
        assert [answer.json()["camera"]["height_m"] for answer in answers] == pytest.approx(heights_m)


def test_the_openapi_page_shows_every_operation_and_loads_nothing(connect):
    client = connect()
    page, schema = client.get("/docs"), client.get("/openapi.json").json()
    assert sorted(schema["paths"]) == ["/api/predict", "/api/rooms", "/api/rooms/{name}"]
    assert all(word in page.text for word in (*schema["paths"], *FORMATS, "camera_height", "413", "503"))
    assert client.get("/api/predict").json() == {"detail": "the API has no GET /api/predict; see /docs"}
    assert "//" not in page.text and "<script" not in page.text
    assert page.headers["content-security-policy"].startswith("default-src 'self'")
