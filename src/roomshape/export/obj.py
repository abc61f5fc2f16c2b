"""The textured room as Wavefront OBJ, with its material and texture files."""

from pathlib import Path

from roomshape.export.mesh import textured_mesh
from roomshape.export.subject import Subject, plain_text


def encode_files(subject: Subject, path: Path) -> dict[Path, bytes]:
    mesh = textured_mesh(subject)
    stem = plain_text(path.stem)
    material, texture = path.with_name(f"{stem}.mtl"), path.with_name(f"{stem}.texture.jpg")
    # Readers take a name that starts with a dash for an option.
    here = "./" * stem.startswith(("-", " "))
    lines = ["# roomshape: metres, y up", f"# {subject.scale_note}", f"mtllib {here}{material.name}"]
    first = 1
    for n, face in enumerate(mesh.faces, 1):
        lines += [f"o {face.name}", "usemtl room", "vn {:.6f} {:.6f} {:.6f}".format(*face.normal)]
        lines += [f"v {x:.5f} {y:.5f} {z:.5f}" for x, y, z in face.vertices_m.tolist()]
        lines += [f"vt {u:.6f} {1 - v:.6f}" for u, v in face.uv.tolist()]
        lines += [
            "f " + " ".join(f"{i}/{i}/{n}" for i in corners) for corners in (face.triangles + first).tolist()
        ]
        first += len(face.vertices_m)
    definition = f"newmtl room\nKa 1 1 1\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {here}{texture.name}\n"
    # The model comes last, so that it never names a file that is not there.
    return {texture: mesh.texture_jpeg, material: definition.encode(), path: "\n".join([*lines, ""]).encode()}
