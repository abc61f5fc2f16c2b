import json
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roomshape.app.catalogue import Catalogue
from roomshape.app.editing import fixtures, outline
from roomshape.app.folder import Folder, NotFoundError
from roomshape.app.session import Session
from roomshape.app.store import ConflictError, Store
from roomshape.app.uploads import keep_upload, plain_name
from roomshape.datasets import open_dataset
from roomshape.evaluation import evaluate
from roomshape.room import Room


@pytest.fixture
def store(tmp_path, save_room):
    save_room(tmp_path / "rooms" / "hall.json")
    return Store(Folder(tmp_path / "rooms"))


def on_disk(store):
    return Room.load(store.folder.root / "hall.json")


def test_an_edit_is_saved_at_once_and_marked_and_undone_to_the_byte(store):
    before = (store.folder.root / "hall.json").read_bytes()
    session = Session(store, "hall.json")
    session.commit(fixtures.set_ceiling(session.room, 3.0))
    assert (on_disk(store).ceiling_height_m, on_disk(store).corrected) == (3.0, True)
    session.undo()
    assert (store.folder.root / "hall.json").read_bytes() == before
    assert sorted(path.name for path in store.folder.root.iterdir()) == ["hall.jpg", "hall.json"]


@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.sampled_from(["edit", "edit", "undo", "redo", "look"])), max_size=12
    )
)
def test_two_tabs_change_the_file_only_from_what_they_last_saw(tmp_path_factory, save_room, steps):
    store = Store(Folder(save_room(tmp_path_factory.mktemp("tabs") / "hall.json").parent))
    tabs = [Session(store, "hall.json"), Session(store, "hall.json")]
    heights = [([2.6], []), ([2.6], [])]  # What each tab can undo to and redo to.
    for number, (who, action) in enumerate(steps):
        tab, (past, future), saved_m = tabs[who], heights[who], on_disk(store).ceiling_height_m
        is_stale = tab.room.ceiling_height_m != saved_m
        try:
            if action == "edit":
                tab.commit(fixtures.set_ceiling(tab.room, 3 + number))
                past.append(3 + number)
                future.clear()
            elif action == "undo" and len(past) > 1:
                tab.undo()
                future.append(past.pop())
            elif action == "redo" and future:
                tab.redo()
                past.append(future.pop())
            elif tab.catch_up():
                raise ConflictError
            assert not is_stale
        except ConflictError:
            assert is_stale
            past[:], future[:] = [saved_m], []
        assert tab.room.ceiling_height_m == on_disk(store).ceiling_height_m == past[-1]
        assert (len(tab.past), len(tab.future)) == (len(past) - 1, len(future))


def test_of_saves_at_the_same_moment_exactly_one_wins(store):
    version = store.load("hall.json")

    def save(height_m):
        try:
            return store.save("hall.json", fixtures.set_ceiling(version.room, height_m), version.revision)
        except ConflictError:
            return None

    with ThreadPoolExecutor(8) as threads:
        [winner] = filter(None, threads.map(save, range(3, 11)))
    assert on_disk(store).ceiling_height_m == winner.room.ceiling_height_m


def test_a_failed_save_keeps_the_file_and_the_history(store, monkeypatch):
    session = Session(store, "hall.json")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        session.commit(fixtures.set_ceiling(session.room, 3.0))
    assert on_disk(store) == session.room and not session.past


@pytest.mark.parametrize(
    "name", ["../other.json", "link.json", "linked/other.json", "hall.jpg", "a\0.json", "x" * 999, ""]
)
def test_no_name_leads_out_of_the_folder(store, tmp_path, save_room, name):
    other = save_room(tmp_path / "other.json")
    (store.folder.root / "link.json").symlink_to(other)
    (store.folder.root / "linked").symlink_to(tmp_path)
    for attempt in (name, str(other)):
        with pytest.raises(NotFoundError):
            store.load(attempt)
    assert [entry.name for entry in Catalogue(store.folder).entries()] == ["hall.json"]


@given(
    st.text() | st.lists(st.sampled_from(["..", "/", "\\", "a", ".", "C:", "\0", " ", "\udcff"])).map("".join)
)
def test_any_upload_name_becomes_one_visible_file_name(name):
    plain = plain_name(name)
    assert plain.encode() and not plain.startswith(".") and not set(plain) & set("/\\\0\n")


def test_an_upload_replaces_nothing_and_is_not_kept_twice(tmp_path, panorama):
    uploads = [("a.jpg", 0), ("a.jpg", 1), ("../a.jpg", 0), ("a.json", 0), ("é" * 200 + ".JPG", 0)]
    kept = [keep_upload(tmp_path, name, panorama(seed)) for name, seed in uploads]
    names = [(path.name, is_new) for path, is_new in kept]
    assert names[:4] == [("a.jpg", True), ("a-2.jpg", True), ("a.jpg", False), ("a.json.jpeg", True)]
    assert (tmp_path / "a.jpg").read_bytes() == kept[4][0].read_bytes() == panorama(0)


def test_the_list_puts_the_least_confident_first_and_follows_changes(tmp_path, save_room, panorama):
    save_room(tmp_path / "sure.json", confidence=0.9)
    save_room(tmp_path / "attic" / "unsure.json", confidence=0.4)
    done = save_room(tmp_path / "done.json", confidence=0.1, corrected=True)
    done.write_text(json.dumps(json.loads(done.read_text()), indent=1, sort_keys=True), encoding="utf-8-sig")
    for name in ("new.JPG", "sure.overlay.jpg", ".hidden.jpg"):
        (tmp_path / name).write_bytes(panorama())
    (tmp_path / "settings.json").write_text("[1]")
    (tmp_path / "cut.json").write_text((tmp_path / "sure.json").read_text()[:500])
    catalogue = Catalogue(Folder(tmp_path))
    assert [(entry.name, entry.state) for entry in catalogue.entries()] == [
        ("attic/unsure.json", "predicted"),
        ("sure.json", "predicted"),
        ("cut.json", "damaged"),
        ("new.JPG", "unmeasured"),
        ("done.json", "corrected"),
    ]
    save_room(tmp_path / "sure.json", confidence=0.2)
    assert catalogue.entries()[0].name == "sure.json"


def test_a_corrected_folder_is_a_data_set(store):
    session = Session(store, "hall.json")
    predicted = session.room
    session.commit(outline.set_open(outline.move_wall(predicted, 0, np.array([0, -1.0])), True))
    dataset = open_dataset(store.folder.root, subset="corrected")
    assert dataset[0].room.enclosed.area_m2 == 22 and not dataset.skipped
    assert evaluate(dataset, lambda _: predicted).mean("iou_2d") == pytest.approx(17.5 / 22, abs=1e-3)
