"""Builds the example's robot: a skinned glTF model with three clips and two morph targets.

It stands at the origin, 1.2 units tall, and faces +Z. Needs NumPy.
"""

import json
import struct
from math import cos, pi, radians, sin, tau
from pathlib import Path

import numpy as np

OUTPUT = Path(__file__).resolve().parent.parent / "Content" / "Models" / "Robot.glb"
KEYS_A_SECOND = 24
SIDES = {"Left": 1, "Right": -1}
TARGETS = ["Blink", "Smile"]

# Base colour, metalness, roughness and emission, all linear.
MATERIALS = {
    "Shell": ((0.86, 0.86, 0.82), 0.0, 0.35, (0, 0, 0)),
    "Paint": ((0.92, 0.24, 0.03), 0.0, 0.4, (0, 0, 0)),
    "Steel": ((0.3, 0.33, 0.38), 1.0, 0.4, (0, 0, 0)),
    "Visor": ((0.006, 0.01, 0.02), 0.0, 0.25, (0, 0, 0)),
    "Glow": ((0, 0, 0), 0.0, 0.6, (0.15, 0.9, 1.0)),
}

# Each bone's parent, and its place in the model at rest.
BONES = {
    "Hips": (None, (0, 0.36, 0)),
    "Chest": ("Hips", (0, 0.5, 0)),
    "Head": ("Chest", (0, 0.71, 0)),
    "Antenna": ("Head", (0, 1.06, 0)),
}
for side, x in SIDES.items():
    BONES |= {
        side + "Arm": ("Chest", (0.2 * x, 0.615, 0)),
        side + "Forearm": (side + "Arm", (0.235 * x, 0.49, 0)),
        side + "Hand": (side + "Forearm", (0.262 * x, 0.385, 0)),
        side + "Thigh": ("Hips", (0.09 * x, 0.34, 0)),
        side + "Shin": (side + "Thigh", (0.09 * x, 0.21, 0)),
        side + "Foot": (side + "Shin", (0.09 * x, 0.08, 0)),
    }


def place(bone):
    return np.array(BONES[bone][1], float)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def smooth_step(start, end, x):
    t = np.clip((x - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def grid(rows, columns, points):
    """The triangles between rings of points, without those that have no area."""
    corners = []
    for row in range(rows - 1):
        for column in range(columns):
            a, b = row * columns + column, row * columns + (column + 1) % columns
            corners += [(a, b, b + columns), (a, b + columns, a + columns)]
    area = lambda a, b, c: np.linalg.norm(np.cross(points[b] - points[a], points[c] - points[a]))
    return np.array([it for it in corners if area(*it) > 1e-9])


def pillow(middle, radii, squareness=2.0, rings=6, around=12):
    """The surface |x|^n + |y|^n + |z|^n = 1, stretched: a ball for n = 2, and boxier above."""
    normals = np.array(
        [
            (sin(pi * r / rings) * sin(tau * a / around), -cos(pi * r / rings),
             sin(pi * r / rings) * cos(tau * a / around))
            for r in range(rings + 1) for a in range(around)
        ]
    ).round(9)
    # Halfway between even steps in direction and in normal, which puts more points on the edges.
    points = np.sign(normals) * np.abs(normals) ** (2 / squareness * 1.15 if squareness > 2 else 1)
    points /= (np.abs(points) ** squareness).sum(1, keepdims=True) ** (1 / squareness)
    normals = unit(np.sign(points) * np.abs(points) ** (squareness - 1) / radii)
    points = points * radii + middle
    return points, normals, grid(rings + 1, around, points)


def hose(start, end, radius, rings=8, around=8):
    """An open tube that runs upwards from `start`."""
    along = unit(np.subtract(end, start))
    across = np.cross(along, (0, 0, 1))
    ring = [across * sin(tau * a / around) + np.array((0, 0, cos(tau * a / around))) for a in range(around)]
    normals = np.array(ring * (rings + 1))
    points = np.repeat(np.linspace(start, end, rings + 1), around, 0) + normals * radius
    return points, normals, grid(rings + 1, around, points)


def bending(upper, lower, reach):
    """Weights that pass smoothly from a bone to its child across the child's joint."""
    joint = place(lower)[1]
    return lambda points: (upper, lower, smooth_step(joint + reach, joint - reach, points[:, 1]))


def rising(lower, upper, start, end):
    return lambda points: (lower, upper, smooth_step(start, end, points[:, 1]))


def parts():
    """Each part's material, shape, bone or weights, and what the morph targets make of its points."""
    waist = rising("Hips", "Chest", 0.36, 0.54)
    yield "Shell", pillow((0, 0.505, 0), (0.17, 0.18, 0.135), 2.8, 11, 20), waist, {}
    yield "Paint", pillow((0, 0.54, -0.13), (0.11, 0.11, 0.06), 3.5), "Chest", {}
    yield "Paint", pillow((0, 0.54, 0.12), (0.062, 0.062, 0.026), 2, 8), "Chest", {}
    yield "Glow", pillow((0, 0.54, 0.135), (0.036, 0.036, 0.018)), "Chest", {}
    yield "Steel", hose((0, 0.66, 0), (0, 0.75, 0), 0.06, 1, 12), rising("Chest", "Head", 0.66, 0.75), {}
    yield "Shell", pillow((0, 0.895, 0), (0.255, 0.185, 0.195), 3.2, 14, 24), "Head", {}
    yield "Visor", pillow((0, 0.89, 0.125), (0.2, 0.128, 0.09), 3.6, 10, 20), "Head", {}
    yield "Steel", hose((0, 1.06, 0), (0, 1.16, 0), 0.009, 3, 6), rising("Head", "Antenna", 1.06, 1.14), {}
    yield "Paint", pillow((0, 1.168, 0), (0.032, 0.032, 0.032)), "Antenna", {}

    def curved(bend, width, thickness):
        def move(points):
            x, y = points[:, 0], points[:, 1] - 0.835
            return np.stack([x * width, 0.835 + y * thickness + bend * ((x / 0.04) ** 2 - 0.4), points[:, 2]], 1)
        return move

    points, normals, triangles = pillow((0, 0.835, 0.21), (0.04, 0.007, 0.006), 2.6, 4, 16)
    mouth = curved(0.012, 1, 1)(points)
    yield "Glow", (mouth, normals, triangles), "Head", {"Smile": curved(0.022, 1.45, 1.9)(points)}
    for side, x in SIDES.items():
        middle = np.array((0.085 * x, 0.91, 0.208))
        eye = pillow(middle, (0.031, 0.046, 0.012), 2.4, 8)
        offsets = eye[0] - middle
        arch = np.outer(0.02 - 0.03 * (offsets[:, 0] / 0.031) ** 2, (0, 1, 0))
        morphs = {"Blink": middle + offsets * (1.15, 0.1, 1), "Smile": middle + offsets * (1.35, 0.3, 1) + arch}
        yield "Glow", eye, "Head", morphs
        yield "Paint", pillow((0.255 * x, 0.89, 0), (0.036, 0.075, 0.075), 2.6), "Head", {}
        arm, forearm, hand = (side + it for it in ("Arm", "Forearm", "Hand"))
        yield "Paint", pillow(place(arm), (0.055, 0.055, 0.055)), arm, {}
        yield "Steel", hose(place(hand), place(arm), 0.028), bending(arm, forearm, 0.07), {}
        yield "Shell", pillow(place(hand) + (0.005 * x, -0.03, 0), (0.052, 0.06, 0.056), 2.3), hand, {}
        thigh, shin, foot = (side + it for it in ("Thigh", "Shin", "Foot"))
        yield "Steel", hose(place(foot), place(thigh) + (0, 0.04, 0), 0.037), bending(thigh, shin, 0.07), {}
        yield "Paint", pillow((0.095 * x, 0.055, 0.025), (0.072, 0.055, 0.11), 2.9, 8), foot, {}


def pulse(time, middle, half_width):
    return float(max(0, 1 - abs(time - middle) / half_width))


# A pose gives bones their turns about X, Y and Z in degrees, the hips their shift, and the targets
# their weights, at a phase from 0 to 1. Every clip loops.
def idle(phase):
    breath, glance = sin(2 * tau * phase), sin(tau * phase)
    pose = {
        "Chest": (1.5 * breath, 3 * glance, 0),
        "Head": (-2 * breath, 14 * glance, -4 * sin(tau * phase + 0.8)),
        "Antenna": (6 * sin(2 * tau * phase - 1), 0, 8 * sin(tau * phase - 1)),
    }
    crouch = 9 + 4 * breath
    for side, x in SIDES.items():
        pose |= {side + "Arm": (0, 0, x * (6 + 2 * breath)), side + "Forearm": (-16 - 4 * breath, 0, 0)}
        pose |= leg(side, -crouch, 2 * crouch)
    return pose, grounded(pose), (min(1, 1.5 * pulse(phase, 0.625, 0.035)), 0)


def walk(phase):
    swing = sin(tau * phase)
    pose = {
        "Hips": (0, -7 * swing, 3 * cos(tau * phase)),
        "Chest": (6, 14 * swing, -3 * cos(tau * phase)),
        "Head": (-4 + 2 * sin(2 * tau * phase), -6 * swing, 2 * cos(tau * phase)),
        "Antenna": (-8 + 12 * sin(2 * tau * phase - 1), 0, 0),
    }
    for side, x in SIDES.items():
        lift = max(0, x * cos(tau * phase + 0.3)) ** 2
        pose |= {side + "Arm": (38 * x * swing, 0, 9 * x), side + "Forearm": (-32 + 16 * x * swing, 0, 0)}
        pose |= leg(side, -34 * x * swing - 5 - 24 * lift, 10 + 62 * lift)
    return pose, grounded(pose), (0, 0)


def cheer(phase):
    air = max(0, sin(tau * (phase - 0.2) / 1.2)) if 0.2 < phase < 0.8 else 0
    crouch = 4 + 34 * (0.5 + 0.5 * cos(tau * phase)) ** 3
    wave, raised = sin(2 * tau * phase), 0.5 - 0.5 * cos(tau * phase)
    pose = {
        "Chest": (10 - 16 * raised, 0, 0),
        "Head": (4 - 12 * raised, 0, 6 * sin(tau * phase)),
        "Antenna": (22 * sin(tau * phase + 2), 0, 10 * wave),
    }
    for side, x in SIDES.items():
        pose |= {side + "Arm": (0, -20 * x, x * (62 + 32 * raised)), side + "Forearm": (0, 0, x * (24 + 14 * wave))}
        pose |= leg(side, -crouch, 2 * crouch + 20 * air)
    return pose, grounded(pose) + 0.2 * air, (0, 1)


def leg(side, thigh, knee):
    """A leg whose foot stays level."""
    return {side + "Thigh": (thigh, 0, 0), side + "Shin": (knee, 0, 0), side + "Foot": (-thigh - knee, 0, 0)}


def grounded(pose):
    """The shift of the hips that puts the lower foot on the ground."""
    def drop(side):
        thigh, knee = pose[side + "Thigh"][0], pose[side + "Shin"][0]
        return 0.13 * (cos(radians(thigh)) + cos(radians(thigh + knee)))
    return max(map(drop, SIDES)) - 0.26


def quaternion(degrees):
    """Turns about Z, then X, then Y."""
    (sx, cx), (sy, cy), (sz, cz) = ((sin(radians(it) / 2), cos(radians(it) / 2)) for it in degrees)
    return (sx * cy * cz + cx * sy * sz, cx * sy * cz - sx * cy * sz,
            cx * cy * sz - sx * sy * cz, cx * cy * cz + sx * sy * sz)


class Glb:
    TYPES = {"<f4": 5126, "<u2": 5123, "|u1": 5121}
    SHAPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}

    def __init__(self):
        self.data, self.views, self.accessors = b"", [], []

    def add(self, values, dtype="<f4", **extra):
        """Stores an array, and gives the number of its accessor."""
        values = np.array(values).round(5).astype(dtype).reshape(len(values), -1)
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": values.nbytes})
        self.data += values.tobytes() + bytes(-values.nbytes % 4)
        self.accessors.append({
            "bufferView": len(self.views) - 1, "componentType": self.TYPES[values.dtype.str],
            "count": len(values), "type": self.SHAPES[values.shape[1]],
            "min": values.min(0).tolist(), "max": values.max(0).tolist(), **extra,
        })
        return len(self.views) - 1

    def save(self, path, document):
        document |= {"buffers": [{"byteLength": len(self.data)}], "bufferViews": self.views, "accessors": self.accessors}
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN\0") + self.data
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def primitive(glb, material):
    columns, indices, count = [], [], 0
    for _, (points, normals, triangles), binding, morphs in (it for it in parts() if it[0] == material):
        first, second, share = binding(points) if callable(binding) else (binding, binding, np.zeros(len(points)))
        share = (share * 255).round()
        weights = np.stack([255 - share, share, 0 * share, 0 * share], 1)
        joints = (weights > 0) * [list(BONES).index(first), list(BONES).index(second), 0, 0]
        columns.append([points, normals, joints, weights] + [morphs.get(it, points) - points for it in TARGETS])
        indices += (triangles + count).ravel().tolist()
        count += len(points)
    points, normals, joints, weights, *changes = (np.concatenate(it) for it in zip(*columns))
    result = {
        "material": list(MATERIALS).index(material),
        "indices": glb.add(indices, "<u2"),
        "attributes": {
            "POSITION": glb.add(points), "NORMAL": glb.add(normals),
            "JOINTS_0": glb.add(joints, "u1"), "WEIGHTS_0": glb.add(weights, "u1", normalized=True),
        },
    }
    return result | ({"targets": [{"POSITION": glb.add(it)} for it in changes]} if np.any(changes) else {})


def animation(glb, name, seconds, pose_at, face):
    phases = np.linspace(0, 1, round(seconds * KEYS_A_SECOND) + 1)
    poses, shifts, weights = zip(*map(pose_at, phases))
    tracks = [(0, "translation", [place("Hips") + (0, it, 0) for it in shifts]), (face, "weights", np.ravel(weights))]
    for node, bone in enumerate(BONES):
        if bone in poses[0]:
            tracks.append((node, "rotation", [quaternion(it[bone]) for it in poses]))
    times = glb.add(phases * seconds)
    return {
        "name": name,
        "samplers": [{"input": times, "output": glb.add(values)} for _, _, values in tracks],
        "channels": [{"sampler": i, "target": {"node": it[0], "path": it[1]}} for i, it in enumerate(tracks)],
    }


def main():
    glb, nodes, face = Glb(), [], len(BONES) + 1
    for bone, (parent, _) in BONES.items():
        children = [index for index, it in enumerate(BONES.values()) if it[0] == bone]
        offset = place(bone) - (place(parent) if parent else 0)
        nodes.append({"name": bone, "translation": offset.round(5).tolist()} | ({"children": children} if children else {}))
    nodes += [{"name": "Body", "mesh": 0, "skin": 0}, {"name": "Face", "mesh": 1, "skin": 0}]
    inverses = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, *-place(bone), 1] for bone in BONES]
    clips = [("Idle", 4.0, idle), ("Walk", 0.75, walk), ("Cheer", 0.75, cheer)]
    glb.save(OUTPUT, {
        "asset": {"version": "2.0", "generator": "make_robot.py"},
        "scene": 0,
        "scenes": [{"nodes": [0, face - 1, face]}],
        "nodes": nodes,
        "skins": [{"joints": list(range(len(BONES))), "inverseBindMatrices": glb.add(inverses)}],
        "meshes": [
            {"primitives": [primitive(glb, it) for it in MATERIALS if it != "Glow"]},
            {"primitives": [primitive(glb, "Glow")], "weights": [0, 0], "extras": {"targetNames": TARGETS}},
        ],
        "materials": [
            {
                "name": name, "emissiveFactor": emission,
                "pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": metal, "roughnessFactor": rough},
            }
            for name, (color, metal, rough, emission) in MATERIALS.items()
        ],
        "animations": [animation(glb, *clip, face) for clip in clips],
    })


main()
