"""Writing small Unity files. An object with the id N has its transform at N + 1 and its components after."""

import math

HEADER = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
CLASSES = {"GameObject": 1, "Transform": 4, "MonoBehaviour": 114, "Prefab": 1001, "PrefabInstance": 1001}
CLASSES |= {"Rigidbody2D": 50, "CircleCollider2D": 58, "PolygonCollider2D": 60, "BoxCollider2D": 61}
CLASSES |= {"CompositeCollider2D": 66, "EdgeCollider2D": 68, "CapsuleCollider2D": 70, "Rigidbody": 54}
CLASSES |= {"MeshCollider": 64, "BoxCollider": 65, "SphereCollider": 135, "CapsuleCollider": 136}
CLASSES |= {"PlatformEffector2D": 251, "TilemapCollider2D": 19719996, "Tilemap": 1839735485}
CLASSES |= {"Grid": 156049354, "SpriteRenderer": 212, "CharacterController": 143, "Animator": 95}


def flow(value):
    """A tuple is a vector."""
    if isinstance(value, tuple):
        value = dict(zip("xyzw", value, strict=False))
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {flow(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(flow, value)) + "]" if isinstance(value, list) else str(value)


def ref(own_id):
    return {"fileID": own_id}


def record(kind, own_id, mark="", **fields):
    lines = "".join(f"  {name}: {flow(value)}\n" for name, value in fields.items())
    return f"--- !u!{CLASSES[kind]} &{own_id}{mark}\n{kind}:\n{lines}"


def turned(degrees, axis="z"):
    half = math.radians(degrees) / 2
    return (*(math.sin(half) * (each == axis) for each in "xyz"), math.cos(half))


def thing(own_id, name, *components, at=(0, 0, 0), turn=(0, 0, 0, 1), scale=(1, 1, 1), under=0, **fields):
    """`under` is the id of the parent's transform."""
    listed = [{"component": ref(own_id + 1 + n)} for n in range(len(components) + 1)]
    pose = {"m_LocalPosition": at, "m_LocalRotation": turn, "m_LocalScale": scale}
    text = record("GameObject", own_id, m_Component=listed, m_Name=name, **fields)
    text += record("Transform", own_id + 1, m_GameObject=ref(own_id), **pose, m_Father=ref(under))
    for n, (kind, values) in enumerate(components, own_id + 2):
        text += record(kind, n, m_GameObject=ref(own_id), **values)
    return text


def part(kind, **fields):
    return kind, fields


def box(width=2, height=2, **fields):
    return part("BoxCollider2D", m_Size=(width, height), **{"m_Offset": (0, 0)} | fields)


def polygon(*rings):
    return part("PolygonCollider2D", m_Points={"m_Paths": list(rings)})


def composite(*rings, **fields):
    fields = {"m_GeometryType": 1} | fields
    return part("CompositeCollider2D", m_CompositePaths={"m_Paths": list(rings)}, **fields)


def instance(own_id, guid, *changes, under=0, old=False, **removed):
    listed = [{"target": ref(to), "propertyPath": f"'{path}'", "value": value} for to, path, value in changes]
    fields = {
        "m_Modification": {"m_TransformParent": ref(under), "m_Modifications": listed} | removed,
        "m_ParentPrefab" if old else "m_SourcePrefab": {"fileID": 100100000, "guid": f"{guid:032}"},
    }
    return record("Prefab" if old else "PrefabInstance", own_id, **fields)


def stripped(kind, own_id, source, instance_id):
    fields = {"m_CorrespondingSourceObject": ref(source), "m_PrefabInstance": ref(instance_id)}
    return record(kind, own_id, " stripped", **fields)


def scene(folder, *objects):
    path = folder / "Assets" / "Scenes" / "Level.unity"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(HEADER + "".join(objects), encoding="utf-8")
    return path


def settings(folder, name, **fields):
    (folder / "ProjectSettings").mkdir(exist_ok=True)
    lines = "".join(f"  {key}: {flow(value)}\n" for key, value in fields.items())
    (folder / "ProjectSettings" / f"{name}.asset").write_text(f"{HEADER}--- !u!19 &1\n{name}:\n{lines}")


def asset(folder, guid, suffix="asset", **fields):
    """Writes it, and returns a reference to it."""
    prefab(folder, guid, record("MonoBehaviour", 11400000, **fields), suffix=suffix)
    return {"fileID": 11400000, "guid": f"{guid:032}"}


def prefab(folder, guid, *objects, suffix="prefab", meta=""):
    """The guid is all digits, which a careless loader takes for a number."""
    path = folder / "Assets" / "Prefabs" / f"P{guid}.{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(HEADER + "".join(objects), encoding="utf-8")
    path.with_name(f"{path.name}.meta").write_text(f"fileFormatVersion: 2\nguid: {guid:032}\n{meta}")
    return path
