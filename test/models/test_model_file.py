import io
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from neural_ctrl_ros.models.archive import MAX_BYTES, pack
from neural_ctrl_ros.models.file import FORMAT, encode, load_model, save_model
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

ROV = load_vehicle("bluerov2")


def example(vehicle=ROV):
    model = nominal_model(vehicle)
    return replace(
        model,
        values=model.values | {"delay": 0.123},
        deviations=model.deviations | {"delay": 0.01},
        hidden=np.full_like(model.hidden, 0.5),
        output=np.full_like(model.output, -0.25),
        trainer="Example",
        weights={"gains": np.arange(3.0)},
    )


def assert_same(a, b):
    assert (a.values, a.deviations, a.trainer) == (b.values, b.deviations, b.trainer)
    np.testing.assert_equal([a.hidden, a.output, a.weights], [b.hidden, b.output, b.weights])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


@pytest.mark.parametrize("name", ["bluerov2", "bluerov2_heavy", "x500", "qball2"])
def test_round_trip(path, name):
    model = example(load_vehicle(name))
    save_model(path, model)
    assert_same(load_model(path, model.vehicle), model)


def test_a_file_of_format_1_opens_for_ever():
    """Never write this file again: users have ones like it."""
    model = load_model(Path(__file__).with_name("format_1.npz"), ROV)
    assert (model.values["delay"], model.deviations["delay"]) == (0.123, 0.01)
    assert (model.hidden == 0.5).all() and (model.output == -0.25).all()
    assert model.trainer == "Example" and model.weights["gains"].tolist() == [0, 1, 2]


def test_an_absent_parameter_takes_the_vehicle_files_value(path):
    header, arrays = encode(example())
    del header["parameters"]["delay"]
    path.write_bytes(pack(header, arrays))
    assert load_model(path, ROV).values["delay"] == ROV.delay


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda h, a: h.update(vehicle="x500"), "learned for the vehicle 'x500'"),
        (lambda h, a: h.update(format=FORMAT + 1), "newer.*upgrade"),
        (lambda h, a: h.update(parameters=[]), "damaged"),
        (lambda h, a: h["parameters"]["delay"].update(value=9), "delay is 9"),
        (lambda h, a: h["parameters"]["lag"].update(deviation=0), "deviation of lag"),
        (lambda h, a: h["parameters"].update(fins=h["parameters"]["lag"]), "no parameter 'fins'"),
        (lambda h, a: a.pop("hidden"), "damaged"),
        (lambda h, a: a.update(output=np.zeros(5)), "damaged"),
        (lambda h, a: a["output"].fill(np.nan), "not finite"),
        (lambda h, a: a["output"].fill(1e9), "larger than"),
        (lambda h, a: a.update(output=np.array([{}], object)), "damaged"),
    ],
)
def test_wrong_content_is_refused(path, change, message):
    header, arrays = encode(example())
    change(header, arrays)
    path.write_bytes(pack(header, arrays))
    with pytest.raises(InputError, match=rf"model\.npz: .*{message}"):
        load_model(path, ROV)


def test_a_cut_or_altered_file_is_refused(path):
    whole = pack(*encode(example()))
    for content in (b"", whole[:-30], whole.replace(b"0.123", b"0.124")):
        path.write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            load_model(path, ROV)


def test_an_oversized_file_is_refused(path):
    path.write_bytes(bytes(MAX_BYTES + 1))
    with pytest.raises(InputError, match="limit of 8 MB"):
        load_model(path, ROV)


def test_a_small_file_that_unpacks_to_too_much_is_refused(path):
    np.savez_compressed(path, header=np.zeros(MAX_BYTES, np.uint8))
    assert path.stat().st_size < 100_000
    with pytest.raises(InputError, match="unpacks to more than 8 MB"):
        load_model(path, ROV)


def test_an_array_that_claims_more_than_it_holds_is_refused(path):
    member = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**7,)}
    np.lib.format.write_array_header_1_0(member, claim)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header.npy", member.getvalue())
    with pytest.raises(InputError, match="damaged"):
        load_model(path, ROV)


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    save_model(path, example())
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="cannot be written: No space"):
        save_model(path, nominal_model(ROV))
    assert_same(load_model(path, ROV), example())
    assert list(path.parent.iterdir()) == [path]


def test_an_update_survives_its_bytes():
    update = Update(5.0, 7.0, 12.0, example(), {"w": np.ones(2)}, "promoted", 0.2, 0.05, ("a",))
    back = Update.from_bytes(update.to_bytes(), ROV)
    assert back.summary() == update.summary() == Update.summary_from_bytes(update.to_bytes())
    assert (back.due, back.next_due, back.weights["w"].tolist()) == (7, 12, [1, 1])
    assert_same(back.model, update.model)
