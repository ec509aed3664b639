"""Level files through the command line and --level_dir, and large levels over HTTP."""

import base64
import json
import os
import struct
import subprocess
import zlib

import pytest
from cli import deadeye
from harness import PATIENCE, SERVER

# A floor at y = 2 with a notch cut out of it, and a roof over the rest.
OBJ = """# Two objects
mtllib gone.mtl
o floor
v 0 2 0
v 10 2 0
v 2 2 2
v 0 2 10
vn 0 1 0
f 2//1 3//1 4//1 1//1
o Roof #2
v 0 5.5 0
v 1 5.5 0
v 0 5.5 1
f -3 -2 -1
"""


def drop(path, x, z, *flags, y=100):
    """The name and the height of what a falling point lands on."""
    run = deadeye(f"trajectory --json --launch_position={x},{y},{z}", f"--level={path}", *flags)
    assert run.code == 0, run.err
    for contact in run.json()["contacts"]:
        return contact["obstacle_name"], pytest.approx(contact["point"]["y"], abs=1e-6)
    return None


def complaint(path, *flags):
    run = deadeye("level put", str(path), *flags)
    assert run.code == 2, run.out
    return run.err


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def triangle(indices=(0, 1, 2), **changes):
    """A glTF document and its buffer: a triangle at y = 1, under two nested transforms."""
    data = struct.pack("<9f3H2x", 0, 1, 0, 1, 1, 0, 0, 1, 1, *indices)
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"translation": [10, 3, 0], "rotation": [0, 1, 0, 0], "children": [1]},
            {"name": "deck", "scale": [4, 2, 4], "mesh": 0},
            {"name": "in no scene", "mesh": 0},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 7}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": 3, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 36},
            {"buffer": 0, "byteOffset": 36, "byteLength": 6},
        ],
        "buffers": [{"byteLength": 44}],
    }
    return document | changes, data


def glb(document, data):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN")
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body) + len(data)) + body + data


def gltf(uri):
    return json.dumps(triangle(buffers=[{"byteLength": 44, "uri": uri}])[0])


def png(columns, rows, pixels, depth=16, colour=0):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    return b"".join(
        [
            b"\x89PNG\r\n\x1a\n",
            chunk(b"IHDR", struct.pack(">IIBBxxx", columns, rows, depth, colour)),
            chunk(b"gAMA", struct.pack(">I", 45455)),
            chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in pixels))),
            chunk(b"IEND", b""),
        ]
    )


@pytest.mark.parametrize(
    "saved",
    [
        OBJ,
        "\ufeff" + OBJ.replace("\n", "\r\n"),
        OBJ.replace("\n", "\r"),
        OBJ.replace("v 10 2 0", "  v\t1e1 \\\n +2.0 0 0.5 0.5 0.5 # red").rstrip(),
    ],
)
def test_obj_keeps_its_names_and_its_concave_faces(tmp_path, saved):
    path = write(tmp_path / "a.OBJ", saved)
    assert drop(path, 0.2, 0.2) == ("Roof #2", 5.5)
    assert drop(path, 8, 0.2) == ("floor", 2)
    assert drop(path, 4, 4) is None
    assert drop(path, 0.2, 0.2, "--world.ignore=Roof #2") == ("floor", 2)


def test_axes_then_scale_then_origin(tmp_path):
    path = write(tmp_path / "a.obj", OBJ)
    flags = ["--level_axes=-z,y,x", "--level_scale=2", "--level_origin=0,1,0"]
    assert drop(path, -0.4, 16, *flags) == ("floor", 5)
    said = deadeye("level put", str(path), *flags).err
    assert said == "deadeye: obstacles 2, triangles 3, from -20,5,0 to 0,12,20\n"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("5.5", "5,5", 'line 11: has "5,5"'),
        ("v 2 2 2", "v 2 2", "line 6: has 2 numbers"),
        ("v 2 2 2", "v 2 nan 2", "line 6: "),
        ("v 2 2 2", "V 2 2 2", 'line 6: starts with "V"'),
        ("3//1", "9//1", "line 9: names vertex 9; the file has 7"),
        ("-3 -2", "-8 -2", "line 14: "),
        ("-3 -2 -1", "-3 -2", "line 14: has too few corners"),
        ("vn 0 1 0", "surf 0 1 0 1 1 2 3 4", "line 8: is a free-form surface"),
        ("\nf ", "\nl ", "has no triangles"),
    ],
)
def test_damaged_obj_is_refused_with_its_line(tmp_path, old, new, said):
    assert f"a.obj: {said}" in complaint(write(tmp_path / "a.obj", OBJ.replace(old, new)))


def test_gltf_in_each_form_has_its_nodes_transforms(tmp_path):
    document, data = triangle()
    write(tmp_path / "the data.bin", data)
    embedded = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    for path in (
        write(tmp_path / "a.glb", glb(document, data)),
        write(tmp_path / "b.gltf", gltf("the%20data.bin")),
        write(tmp_path / "c.gltf", gltf(embedded)),
    ):
        assert drop(path, 7, -0.5) == ("deck", 5)
        assert drop(path, 11, 0.5) is None
        assert drop(path, 0.2, 0.2) is None


def accessors(**changes):
    positions, indices = triangle()[0]["accessors"]
    return [positions | changes, indices]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"indices": (0, 1, 3)}, "meshes[0].primitives[0].indices: has an index beyond"),
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "KHR_draco_mesh_compression"),
        ({"extensionsUsed": ["EXT_mesh_gpu_instancing"]}, "EXT_mesh_gpu_instancing"),
        ({"accessors": accessors(count=2_000_000_000)}, "accessors[0]: runs past the end"),
        ({"accessors": accessors(bufferView=5)}, "accessors[0].bufferView: "),
        ({"nodes": [{"children": [1]}, {"children": [0]}]}, "already has a parent"),
        ({"nodes": [{"mesh": 0, "scale": [1]}]}, "nodes[0].scale: "),
        ({"asset": {"version": "1.0"}}, "asset.version: "),
    ],
)
def test_damaged_gltf_is_refused_with_its_path(tmp_path, changes, said):
    assert said in complaint(write(tmp_path / "a.glb", glb(*triangle(**changes))))


def test_height_maps(tmp_path):
    rows = [(0, 1000, 2000), (30000, 40000, 65535)]
    flags = ["--level_cell_size=2", "--level_height=65.535"]
    image = write(tmp_path / "a.png", png(3, 2, [struct.pack(">3H", *row) for row in rows]))
    raw = write(tmp_path / "a.r16", struct.pack("<6H", *rows[0], *rows[1]))
    for path, more in ((image, []), (raw, ["--level_columns=3"])):
        assert drop(path, 2, 1, *flags, *more) == ("terrain", 20.5)
        assert drop(path, -1, 2, *flags, *more, "--level_axes=-z,y,x") == ("terrain", 20.5)
        assert drop(path, -0.5, 4, *flags, *more, "--level_axes=-z,y,x")[1] == 17.88375
    grey = write(tmp_path / "b.png", png(2, 2, [bytes([51] * 6)] * 2, depth=8, colour=2))
    assert drop(grey, 0.5, 0.5, "--level_height=10") == ("terrain", 2)
    red = write(tmp_path / "c.png", png(2, 2, [bytes([255, 0, 0] * 2)] * 2, depth=8, colour=2))
    assert "is in colour" in complaint(red)
    assert "--level_columns" in complaint(raw)
    assert "cut short" in complaint(write(tmp_path / "d.png", image.read_bytes()[:-20]))
    assert "max_level_bytes" in complaint(write(tmp_path / "e.png", png(90_000, 90_000, [])))


def landing(server, level_id, **position):
    request = {"world": {"level_id": level_id}, "launch_position": {"y": 100} | position}
    return server.post("ComputeTrajectory", request)


def test_level_dir_and_level_put(tmp_path, start_server):
    path = write(tmp_path / "a.obj", OBJ)
    write(tmp_path / "notes.txt", "not a level")
    server = start_server(f"--level_dir={tmp_path}", "--level_scale=2")
    assert landing(server, "a.obj", x=16, z=0.4).json()["contacts"][0]["point"]["y"] == 4
    level_id = deadeye("level put", str(path)).out.strip()
    assert len(level_id) == 40
    assert landing(server, level_id).status == 404
    assert deadeye("level put", str(path), f"--server={server.address}").out.strip() == level_id
    assert landing(server, level_id, x=8, z=0.2).json()["contacts"][0]["point"]["y"] == 2


@pytest.mark.parametrize("uri", ["../out.bin", "%2E%2E/out.bin", "{outside}", "link.bin"])
def test_gltf_cannot_read_outside_level_dir(tmp_path, uri):
    outside = write(tmp_path / "out.bin", triangle()[1])
    folder = tmp_path / "levels"
    folder.mkdir()
    os.symlink(outside, folder / "link.bin")
    write(folder / "a.gltf", gltf(uri.format(outside=outside)))
    done = subprocess.run(
        [SERVER, "--listen=127.0.0.1:0", "--http_listen=", f"--level_dir={folder}"],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 1
    assert "buffers[0].uri" in done.stderr
    assert "lies outside --level_dir" in done.stderr


def test_a_level_may_be_larger_than_any_other_request(tmp_path, server):
    side = 1025
    field = {"cell_size": 1, "columns": side, "heights": [7] * side**2}
    level = {"world": {"obstacles": [{"name": "terrain", "height_field": field}]}}
    level_id = server.post("PutLevel", level).json()["level_id"]
    assert landing(server, level_id, x=1000, z=1000).json()["contacts"][0]["point"]["y"] == 7
    raw = write(tmp_path / "a.raw", struct.pack("<H", 7) * side**2)
    assert deadeye("level put", str(raw), f"--server={server.address}").out.strip() == level_id
