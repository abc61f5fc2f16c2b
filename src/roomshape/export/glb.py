"""The textured room as binary glTF 2.0."""

import json
import struct
from typing import Any

import numpy as np

from roomshape.export.mesh import textured_mesh
from roomshape.export.subject import Subject

FLOAT, UNSIGNED_SHORT = 5126, 5123
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963
LINEAR, LINEAR_MIPMAP_LINEAR, CLAMP_TO_EDGE = 9729, 9987, 33071
# The photograph already holds the room's light.
UNLIT = "KHR_materials_unlit"


def encode(subject: Subject) -> bytes:
    mesh = textured_mesh(subject)
    binary = bytearray()
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []

    def view(content: bytes, **fields: Any) -> int:
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(content), **fields})
        binary.extend(content + b"\0" * (-len(content) % 4))
        return len(views) - 1

    def accessor(values: Any) -> int:
        if values.ndim == 1:
            stored, target = values.astype("<u2"), INDEX_BUFFER
            fields: dict[str, Any] = {"componentType": UNSIGNED_SHORT, "type": "SCALAR"}
        else:
            stored, target = values.astype("<f4"), VERTEX_BUFFER
            fields = {"componentType": FLOAT, "type": f"VEC{values.shape[1]}"}
            fields |= {"min": stored.min(axis=0).tolist(), "max": stored.max(axis=0).tolist()}
        accessors.append(
            {"bufferView": view(stored.tobytes(), target=target), "count": len(stored), **fields}
        )
        return len(accessors) - 1

    meshes = []
    for face in mesh.faces:
        normals = np.broadcast_to(face.normal, face.vertices_m.shape)
        arrays = {"POSITION": face.vertices_m, "NORMAL": normals, "TEXCOORD_0": face.uv}
        attributes = {name: accessor(values) for name, values in arrays.items()}
        primitive = {"attributes": attributes, "indices": accessor(face.triangles.ravel()), "material": 0}
        meshes.append({"name": face.name, "primitives": [primitive]})
    image = {"bufferView": view(mesh.texture_jpeg), "mimeType": "image/jpeg"}
    material = {"baseColorTexture": {"index": 0}, "metallicFactor": 0, "roughnessFactor": 1}
    extras = {"scale": subject.scale_note, "complete": subject.layout.complete}
    sampler = {
        "magFilter": LINEAR,
        "minFilter": LINEAR_MIPMAP_LINEAR,
        "wrapS": CLAMP_TO_EDGE,
        "wrapT": CLAMP_TO_EDGE,
    }
    document = {
        "asset": {"version": "2.0", "generator": "roomshape", "extras": extras},
        "extensionsUsed": [UNLIT],
        "scene": 0,
        "scenes": [{"name": subject.title, "nodes": list(range(len(meshes)))}],
        "nodes": [{"name": face.name, "mesh": i} for i, face in enumerate(mesh.faces)],
        "meshes": meshes,
        "materials": [{"name": "room", "pbrMetallicRoughness": material, "extensions": {UNLIT: {}}}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [sampler],
        "images": [image],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
