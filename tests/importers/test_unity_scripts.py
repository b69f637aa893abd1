"""A Unity player's ground check and movement, from its C#. The body is 0.8 by 1, about its origin."""

import pytest
from pytest import approx

from probe_studio import World
from probe_studio.audit.certainty import standing_audit
from probe_studio.audit.fixes.search import advice_for
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.probes.game_probe import GAME_PROBE
from tests.support.levels import Imported
from tests.support.unity_text import (
    HEADER,
    asset,
    box,
    instance,
    part,
    prefab,
    record,
    ref,
    scene,
    settings,
    thing,
)

BODY = part("Rigidbody2D", m_BodyType=0, m_GravityScale=3, m_Constraints=4, m_Mass=2)
FIELDS = {"pace": 6, "leap": 11, "reach": 0.25, "mask": {"m_Bits": 8}, "feet": ref(201), "toes": [ref(201)]}
WALK = 'body.velocity = new Vector2(Input.GetAxis("Horizontal") * pace, body.velocity.y);'
LEAP = "body.velocity = new Vector2(body.velocity.x, leap);"
CUT = "if (body.velocity.y > 0) body.velocityY *= 0.6f;"
KEY = 'Input.GetButtonDown("Jump")'
CIRCLE = "Physics2D.OverlapCircle(feet.position, reach, mask)"
WALL = "Physics2D.Raycast(transform.position, Vector2.right, 0.5f, mask)"


def script(folder, guid, name, text, **fields):
    path = prefab(folder, guid, suffix="cs")
    path.write_text(text.replace("NAME", name))
    return part("MonoBehaviour", m_Script={"fileID": 11500000, "guid": f"{guid:032}"}, **fields)


def mover(folder, update, members="", **fields):
    text = f"""public class NAME : MonoBehaviour {{
    public float pace = 1, leap = 1, reach = 9;
    [SerializeField] LayerMask mask; public Transform feet;
    Rigidbody2D body; BoxCollider2D own;
    void Awake() {{ body = GetComponent<Rigidbody2D>(); own = GetComponent<BoxCollider2D>(); }}
    void FixedUpdate() {{ {update} }}
    {members}
}}"""
    return script(folder, 7, "Mover", text, **FIELDS | fields)


def player(*scripts, feet=()):
    """Its scale is 2, so the feet are 0.05 above the soles. The first script has the id 94."""
    root = thing(90, "Player", box(0.4, 0.5), BODY, *scripts, at=(3, 4, 0), scale=(2, 2, 1))
    return root + thing(200, "Feet", *feet, at=(0, -0.225, 0), under=91)


def character(folder, *objects):
    (folder / "ProjectSettings").mkdir(exist_ok=True)
    layers = "".join(f"  - {each}\n" for each in ("Default", "", "", "Ground"))
    (folder / "ProjectSettings/TagManager.asset").write_text(
        f"{HEADER}--- !u!78 &1\nTagManager:\n  layers:\n{layers}"
    )
    floor = thing(10, "Floor", box(20, 1), m_Layer=3, m_TagString="Floor")
    return Imported(scene(folder, floor, thing(20, "Crate", box(), at=(8, 2, 0)), *objects)).level.character


def gated(folder, condition, members="", before="", **fields):
    update = f"{WALK} {before} if ({KEY} && {condition}) {LEAP}"
    return character(folder, player(mover(folder, update, members, **fields)))


def settings_of(check, expected):
    return {name: check.settings[name] for name in expected}


def test_each_number_has_its_field_and_its_owner(tmp_path):
    found = gated(tmp_path, CIRCLE)
    check = found.ground_check
    assert (check.shape, check.radius, check.x, check.y, check.layers) == (
        "circle",
        0.25,
        0,
        0.05,
        ("Ground",),
    )
    assert (check.file, check.line, check.assumed, found.assumed) == ("Assets/Prefabs/P7.cs", 6, (), set())
    radius, height = check.source_of("radius"), check.source_of("y")
    assert (radius.name, radius.owner, radius.line, radius.in_game(0.35)) == ("reach", "Player", 2, 0.35)
    assert (height.name, height.owner, height.in_game(0)) == ("Position Y", "Player/Feet", -0.25)


@pytest.mark.parametrize(
    ("condition", "members", "before"),
    [
        ("Grounded", f"bool Grounded => {CIRCLE} != null;", ""),
        ("grace > 0", "float grace;", f"if ({CIRCLE}) grace = 0.1f; else grace -= Time.deltaTime;"),
        ("Time.time - last < 0.1f", "float last;", f"if ({CIRCLE}) last = Time.time;"),
        ("used < 2", "int used;", f"if ({CIRCLE}) used = 0; if ({KEY}) used++;"),
        ("!inAir", "bool inAir;", f"inAir = !{CIRCLE};"),
        ("(onWall || isGrounded)", "bool onWall, isGrounded;", f"isGrounded = {WALL}; onWall = {CIRCLE};"),
        (
            "!Lava() && Low()",
            f"bool Low() {{ return {CIRCLE}; }} bool Lava() => {CIRCLE.replace('reach', '1')};",
            "",
        ),
        (
            "mode == Mode.Run",
            "enum Mode { Fall, Hurt, Run } Mode mode;",
            f"mode = {CIRCLE} ? Mode.Run : Mode.Fall;",
        ),
        ('!anim.GetBool("Up")', "Animator anim;", f'if ({CIRCLE}) anim.SetBool("Up", false);'),
        (CIRCLE.replace("feet.position", "at"), "Vector2 at; void Update() { at = feet.position; }", ""),
        ("On", "bool on; bool On { get { return on; } set { on = value; } }", f"On = {CIRCLE};"),
        (
            "Feel(feet, reach)",
            "bool Feel(Transform t, float r) => Physics2D.OverlapCircle(t.position, r, mask);",
            "Feel(transform, 3);",
        ),
    ],
)
def test_the_check_is_the_one_that_allows_the_jump(tmp_path, condition, members, before):
    check = gated(tmp_path, condition, members, before).ground_check
    assert (check.shape, check.radius, check.y, check.assumed) == ("circle", 0.25, 0.05, ())


@pytest.mark.parametrize(
    ("condition", "members", "expected"),
    [
        (
            "Physics2D.BoxCast(own.bounds.center, own.bounds.size * 0.5f, 0, Vector2.down, Skin, 1 << 3)",
            "const float Skin = 0.3f;",
            {"shape": "box", "width": 0.4, "height": 0.5, "y": 0.5, "distance": 0.3, "layers": ("Ground",)},
        ),
        (
            'Physics2D.Linecast(transform.position, transform.Find("Feet").position + Vector3.down / 10,'
            ' LayerMask.GetMask("Ground"))',
            "",
            {"shape": "ray", "y": 0.5, "distance": 0.55, "direction": 0, "layers": ("Ground",)},
        ),
        (  # The mask is taken for the distance, as it is by the compiler.
            "Physics2D.Raycast(feet.position, Vector2.down, mask)",
            "",
            {"distance": 8, "own_layer": "Default"},
        ),
        (
            "Any()",
            "bool Any() { for (int i = -1; i <= 1; i++) { var at = feet.position + Vector3.right * i * 0.3f;"
            " if (Physics2D.Raycast(at, -transform.up, reach, mask)) return true; } return false; }",
            {"shape": "ray", "count": 3, "spread": 0.6, "x": 0, "distance": 0.25},
        ),
        (
            "Level()",
            "bool Level() { var hit = Physics2D.CircleCast(feet.position, 0.1f, Vector2.down, 5, mask);"
            " return hit && hit.normal.y > 0.5f && hit.distance < reach; }",
            {"shape": "circle", "max_angle": 60, "distance": 0.25},
        ),
        (
            "Other()",
            "bool Other() { foreach (var each in Physics2D.OverlapCircleAll(feet.position, reach))"
            " if (each.gameObject != gameObject) return true; return false; }",
            {"shape": "circle", "own_layer": ""},
        ),
        (
            "Near()",
            "bool Near() { var hit = Physics2D.Raycast(feet.position, Vector2.down);"
            " return hit && hit.distance < 1; }",
            {"shape": "ray", "distance": 1},
        ),
        (
            "own.Cast(Vector2.down, filter, hits, reach) > 0",
            "ContactFilter2D filter; RaycastHit2D[] hits;"
            " void Start() { filter.SetLayerMask(mask); filter.SetNormalAngle(45, 135); }",
            {"shape": "body", "distance": 0.25, "layers": ("Ground",), "max_angle": 45},
        ),
        (
            "Flat()",
            "ContactPoint2D[] found; bool Flat() { int count = body.GetContacts(found);"
            " for (int i = 0; i < count; i++) if (found[i].normal.y >= 0.5f) return true; return false; }",
            {"shape": "body", "max_angle": 60},
        ),
        (
            "Any()",
            "public Transform[] toes; bool Any() { foreach (var each in toes)"
            " if (Physics2D.OverlapCircle(each.position, reach, mask)) return true; return false; }",
            {"shape": "circle", "count": 1, "y": 0.05},
        ),
        ("body.IsTouchingLayers(mask)", "", {"shape": "body", "distance": 0, "layers": ("Ground",)}),
        (
            "on",
            'bool on; void OnCollisionEnter2D(Collision2D c) { if (c.gameObject.tag == "Floor") on = true; }',
            {"shape": "body", "distance": 0, "tag": "Floor"},
        ),
        (
            "on",
            "bool on; void OnCollisionStay2D(Collision2D c) { foreach (var each in c.contacts)"
            " if (Vector2.Angle(each.normal, Vector2.up) < 50) on = true; }",
            {"shape": "body", "max_angle": 50, "tag": ""},
        ),
    ],
)
def test_each_kind_of_check(tmp_path, condition, members, expected):
    check = gated(tmp_path, condition, members).ground_check
    assert (settings_of(check, expected), check.assumed) == (expected, ())


def test_a_trigger_child_tells_another_script(tmp_path):
    text = "class NAME : MonoBehaviour { public bool On; void OnTriggerStay2D(Collider2D c) { On = true; } }"
    feet = box(0.3, 0.1, m_IsTrigger=1), script(tmp_path, 8, "Toes", text)
    own = mover(tmp_path, f"if ({KEY} && GetComponentInChildren<Toes>().On) {LEAP}")
    check = character(tmp_path, player(own, feet=feet)).ground_check
    assert (check.shape, check.width, check.height, check.y, check.distance) == ("box", 0.6, 0.2, 0.05, 0)


def test_a_second_copy_of_the_script_with_no_references_is_passed_over(tmp_path):
    own = mover(tmp_path, f"if ({KEY} && {CIRCLE}) {LEAP}")
    assert character(tmp_path, player(own, (own[0], own[1] | {"feet": ref(0)}))).ground_check.radius == 0.25


def test_a_state_class_a_base_class_and_an_asset(tmp_path):
    tuning = script(tmp_path, 9, "Tuning", "class NAME : ScriptableObject { public float size, up; }")[1]
    script(
        tmp_path,
        8,
        "Creature",
        """class NAME : MonoBehaviour { public Tuning tuning; public Rigidbody2D body;
        public bool Stands() =>
            Physics2D.OverlapCircle(transform.position + Vector3.down / 2, tuning.size, 8); }""",
    )
    text = f"""class NAME : Creature {{ State state; void Start() {{ state = new Idle(this); }}
        void Update() {{ state.Tick(); }}
        public void Rise(float speed) {{ body.velocity = Vector2.up * speed; }} }}
        class State {{ protected Hero hero; public State(Hero given) {{ hero = given; }}
            public virtual void Tick() {{}} }}
        class Idle : State {{ public Idle(Hero given) : base(given) {{}}
        public override void Tick() {{ if ({KEY} && hero.Stands()) hero.Rise(hero.tuning.up); }} }}"""
    hero = script(
        tmp_path, 7, "Hero", text, body=ref(93), tuning=asset(tmp_path, 5, size=0.15, up=13, **tuning)
    )
    found = character(tmp_path, player(hero))
    assert (found.ground_check.radius, found.ground_check.source_of("radius").owner) == (0.15, "P5.asset")
    assert found.settings["jump_speed"].value == 13


def test_an_instance_overrides_its_prefab_with_numbers_and_references(tmp_path):
    prefab(tmp_path, 3, player(mover(tmp_path, f"if ({KEY} && {CIRCLE}) {LEAP}")))
    placed = instance(500, 3, (94, "reach", 0.125), (94, "feet", "''"))
    placed = placed.replace("value: ''", "value: '', objectReference: {fileID: 601}")
    root = record(
        "Transform", 502, " stripped", m_CorrespondingSourceObject=ref(91), m_PrefabInstance=ref(500)
    )
    check = character(tmp_path, placed, root, thing(600, "Heel", at=(-0.1, -0.25, 0), under=502)).ground_check
    assert (check.radius, check.x, check.y) == (0.125, -0.2, 0)


@pytest.mark.parametrize(
    ("condition", "why"),
    [
        ("true", "nothing under the feet"),
        (WALL, "nothing under the feet"),
        (CIRCLE.replace("reach", "Settings.Reach"), "do not give Settings.Reach"),
        (CIRCLE.replace("reach", '"far"'), "do not give its radius"),
        ("Physics2D.OverlapBox(feet.position, Vector2.one, mask)", "turned by 8°"),
        (
            f"({CIRCLE} || Physics2D.Raycast(feet.position, Vector2.down, 1, mask))",
            "several queries that differ",
        ),
        (f"{CIRCLE} && {CIRCLE.replace('position', 'position + Vector3.left / 4')}", "hit at once"),
    ],
)
def test_what_cannot_be_read_is_said(tmp_path, condition, why):
    found = gated(tmp_path, condition)
    assert found.ground_check is None
    assert why in " ".join(found.warnings)


def test_a_field_that_any_script_changes_is_assumed(tmp_path):
    script(
        tmp_path,
        8,
        "Potion",
        "class NAME : MonoBehaviour { void Drink(Mover m) { m.reach *= 2; m.pace = 9; } }",
    )
    found = gated(tmp_path, CIRCLE)
    assert (found.ground_check.radius, found.ground_check.assumed) == (0.25, ("radius",))
    assert found.assumed == {"speed"}


def test_a_check_that_stops_short_of_a_level_floor_is_assumed(tmp_path):
    found = gated(tmp_path, "Physics2D.Raycast(transform.position, Vector2.down, 0.5f, mask)")
    assert found.ground_check.assumed == ("distance",)


def test_a_script_in_a_japanese_code_page_is_read(tmp_path):
    own = player(mover(tmp_path, f"if ({KEY} && {CIRCLE}) {LEAP}", '[Tooltip("地表")] int a; // 、'))
    path = tmp_path / "Assets/Prefabs/P7.cs"
    path.write_bytes(path.read_text().encode("cp932"))
    assert character(tmp_path, own).ground_check.assumed == ()


AXIS = 'Input.GetAxisRaw("Horizontal")'
JUMP = f"if ({KEY} && {CIRCLE})"
DRIVE = {"speed", "acceleration", "wall_handling"}


@pytest.mark.parametrize(
    ("walk", "leap", "expected", "assumed"),
    [
        (WALK, LEAP, {"speed": 6, "jump_speed": 11, "gravity": 29.43}, set()),
        (WALK, "body.AddForce(Vector2.up * leap, ForceMode2D.Impulse);", {"jump_speed": 11 / 2}, set()),
        (WALK, "body.velocity = Vector2.up * leap;", {"jump_speed": 11}, set()),
        (WALK, "{ var now = body.velocity; now.y = leap; body.velocity = now; }", {"jump_speed": 11}, set()),
        (WALK, "body.AddForce(new Vector2(0, 900));", {"jump_speed": 900 * 0.02 / 2}, set()),
        (
            WALK,
            "body.linearVelocityY = Mathf.Sqrt(-2 * Physics2D.gravity.y * 2);",
            {"jump_speed": 39.24**0.5},
            set(),
        ),
        ("if (Input.GetKey(KeyCode.D)) body.velocityX = pace * 2;", LEAP, {"speed": 12}, set()),
        (f"body.AddForce(Vector2.right * {AXIS} * 50);", LEAP, {"acceleration": 25}, {"speed"}),
        (
            f"body.velocityX = Mathf.MoveTowards(body.velocityX, {AXIS} * pace, 40 * Time.deltaTime);",
            LEAP,
            {"speed": 6, "acceleration": 40},
            set(),
        ),
        (
            f"{WALK} body.gravityScale = body.velocity.y < 0 ? 5 : 2;",
            LEAP,
            {"gravity": 19.62, "fall_multiplier": 2.5},
            set(),
        ),
        (
            f"{WALK} if (body.velocity.y < 0) body.velocity += Physics2D.gravity * 3 * Time.deltaTime;",
            LEAP,
            {"gravity": 29.43, "fall_multiplier": 2},
            set(),
        ),
        (f"{WALK} if (!Input.GetKey(KeyCode.Space)) {CUT}", LEAP, {"gravity": 29.43}, set()),
        (f"{WALK} {CUT}", LEAP, {"gravity": 29.43}, {"gravity", "fall_multiplier", "jump_speed"}),
        (f"if (!{WALL}) {WALK}", LEAP, {"stops_at_walls": True}, {"wall_handling"}),
        (f"{WALK} if ({WALL}) body.velocityY = -1;", LEAP, {"stops_at_walls": True}, {"wall_handling"}),
        (f"if (!Menu.IsOpen) {WALK}", LEAP, {"speed": 6}, {"wall_handling"}),
        (WALK.replace("pace", "pace * Boost.Now"), LEAP, {}, DRIVE),
        (f"{WALK} body.gravityScale = {CIRCLE} ? 0 : 3;", LEAP, {"gravity": 29.43}, {"slope_handling"}),
        (f"{WALK} Physics2D.gravity = Vector2.down * 20;", LEAP, {}, {"gravity"}),
        (f"{WALK} own.sharedMaterial = null;", LEAP, {}, {"friction"}),
    ],
)
def test_how_it_moves(tmp_path, walk, leap, expected, assumed):
    found = character(tmp_path, player(mover(tmp_path, f"{walk} {JUMP} {leap}")))
    assert {name: found.settings[name].value for name in expected} == approx(expected, rel=1e-5)
    assert found.assumed == assumed


@pytest.mark.parametrize(("leaving", "is_kept"), [("OnCollisionExit2D", False), ("OnTriggerExit2D", True)])
def test_a_flag_that_a_collision_sets_may_stay_set_in_the_air(tmp_path, leaving, is_kept):
    members = f"""bool landed;
        void OnCollisionEnter2D(Collision2D other) {{ landed = true; }}
        void {leaving}(Collision2D other) {{ landed = false; }}"""
    assert ("kept_flag" in gated(tmp_path, "landed", members).assumed) == is_kept


def test_a_script_may_steer_along_slopes_and_set_the_rule_for_casts(tmp_path):
    update = f"""Physics2D.queriesStartInColliders = false;
        var hit = Physics2D.Raycast(transform.position, Vector2.down, 1, mask);
        Physics2D.queriesStartInColliders = true;
        var along = new Vector2(hit.normal.y, -hit.normal.x);
        if (hit) body.velocity = along * {AXIS} * pace; {JUMP} {LEAP}"""
    found = character(tmp_path, player(mover(tmp_path, update)))
    assert (found.casts.value, found.settings["speed"].value) == ("3d", 6)
    assert "slope_handling" in found.assumed


def test_a_speed_that_depends_on_the_screen_s_rate_is_assumed(tmp_path):
    members = f"void Update() {{ {WALK.replace('pace', '300 * Time.deltaTime')} }}"
    assert "speed" in character(tmp_path, player(mover(tmp_path, f"{JUMP} {LEAP}", members))).assumed


IMPULSE = "body.AddForce(Vector2.up * leap * 2, ForceMode2D.Impulse);"
BY_FRAME = LEAP.replace("leap", "leap * 50 * Time.deltaTime")


@pytest.mark.parametrize(
    ("update", "members", "is_read"),
    [
        (f"{JUMP} {BY_FRAME}", "", True),
        ("", f"void Update() {{ {JUMP} {BY_FRAME} }}", False),
        (f"{JUMP} {IMPULSE}", "", True),
        (f"{JUMP} {IMPULSE}", "public void Grow() { body.mass = 4; }", False),
        (f"{JUMP} {{ {LEAP} {IMPULSE} }}", "", False),
        (f"{JUMP.replace('Down', '')} {IMPULSE}", "", False),
        (f"{JUMP} {LEAP.replace('leap', 'leap + Mathf.Abs(body.velocity.x)')}", "", False),
        (f"{JUMP} {LEAP} body.velocity = Vector2.ClampMagnitude(body.velocity, 8);", "", False),
    ],
)
def test_a_jump_is_read_only_if_it_has_one_speed(tmp_path, update, members, is_read):
    found = character(tmp_path, player(mover(tmp_path, WALK + update, members)))
    assert (found.settings["jump_speed"].value, "jump_speed" not in found.assumed) == (11, is_read)


def test_a_speed_is_assumed_if_the_position_is_moved_too(tmp_path):
    update = f"{WALK} transform.Translate(Vector2.right * Time.deltaTime); {JUMP} {LEAP}"
    assert "speed" in character(tmp_path, player(mover(tmp_path, update))).assumed


def test_the_input_system_s_callbacks_steer_and_jump(tmp_path):
    members = f"""Vector2 stick; void OnMove(InputValue value) {{ stick = value.Get<Vector2>(); }}
        void OnHop(InputValue value) {{ if (!{CIRCLE}) return; {LEAP} }}"""
    found = character(tmp_path, player(mover(tmp_path, "body.velocityX = stick.x * pace;", members)))
    assert (found.settings["speed"].value, found.ground_check.radius, found.assumed) == (6, 0.25, set())


def test_enemies_and_pickups_are_no_ground_but_what_is_named_after_them_is(tmp_path):
    patrol = script(tmp_path, 8, "EnemyPatrol", "public class NAME : MonoBehaviour {}")
    for suffix in ("cs", "cs.meta"):
        (tmp_path / f"Assets/Prefabs/P8.{suffix}").rename(tmp_path / f"Assets/Prefabs/EnemyPatrol.{suffix}")
    path = scene(
        tmp_path,
        thing(10, "Crab", box(), m_TagString="Enemy"),
        thing(20, "Skeleton", BODY, patrol) + thing(30, "Legs", box(), under=21),
        thing(40, "GoldCoin (2)", box()),
        thing(50, "Enemy Walls", box(), m_TagString="Enemy"),
        thing(60, "Boss") + thing(70, "Pillar", box(), under=61),
        thing(80, "Flying Platform", box(), patrol),
    )
    assert set(Imported(path).by_name) == {"Enemy Walls", "Boss/Pillar", "Flying Platform"}
    assert set(Imported(path, layers=["Enemies and pickups"]).by_name) == {
        "Crab",
        "Skeleton/Legs",
        "GoldCoin (2)",
    }


def test_a_death_that_gives_the_jump_back_is_no_second_ground_check(tmp_path):
    dies = """bool can; void OnCollisionEnter2D(Collision2D c) {
        if (c.gameObject.CompareTag("KillZone")) can = true; }"""
    update = f"{WALK} if ({CIRCLE}) can = true; if ({KEY} && can) {{ can = false; {LEAP} }}"
    pit = thing(30, "Pit", box(), at=(0, -9, 0), m_TagString="KillZone")
    check = character(tmp_path, pit, player(mover(tmp_path, update, dies))).ground_check
    assert (check.shape, check.assumed) == ("circle", ())


def test_a_local_that_only_holds_a_position_is_no_number_to_change(tmp_path):
    found = gated(
        tmp_path, "Physics2D.OverlapCircle(at, 0.6f, mask)", before="Vector2 at = transform.position;"
    )
    assert {each.setting for each in found.ground_check.sources} == {"radius", "layers"}


@pytest.mark.parametrize(("hits", "mask", "is_named"), [(1, 8, True), (0, 8, False), (1, 1, False)])
def test_triggers_in_the_mask_are_named_if_queries_hit_triggers(tmp_path, hits, mask, is_named):
    settings(tmp_path, "Physics2DSettings", m_QueriesHitTriggers=hits)
    ladder = thing(30, "Ladder", box(m_IsTrigger=1), at=(-5, 2, 0), m_Layer=3)
    update = f"{WALK} if ({KEY} && {CIRCLE}) {LEAP}"
    found = character(tmp_path, ladder, player(mover(tmp_path, update, mask={"m_Bits": mask})))
    assert any("Ladder" in each for each in found.warnings) == is_named
    assert not found.ground_check.assumed


def test_a_mask_that_has_only_triggers_is_in_doubt_since_they_are_its_ground(tmp_path):
    strip = thing(30, "Strip", box(20, 0.1, m_IsTrigger=1), at=(0, 0.5, 0), m_Layer=6)
    update = f"{WALK} if ({KEY} && {CIRCLE}) {LEAP}"
    found = character(tmp_path, strip, player(mover(tmp_path, update, mask={"m_Bits": 64})))
    assert found.ground_check.assumed == ("layers",)


def test_a_body_whose_sides_have_no_friction_hangs_on_no_wall(tmp_path):
    sides = box(1, 1, m_Offset=(0, 0.2), m_Material=asset(tmp_path, 9, friction=0))
    feet = part("CircleCollider2D", m_Radius=0.45, m_Offset=(0, -0.3))
    found = character(tmp_path, thing(90, "Player", sides, feet, BODY, mover(tmp_path, WALK), at=(3, 4, 0)))
    assert (found.settings["friction"].value, found.settings["stops_at_walls"].value) == (0.4, True)
    assert "wall_handling" in found.assumed


@pytest.mark.parametrize("is_on_child", [False, True])
def test_the_line_of_a_new_check_is_under_the_body_whichever_way_that_faces(tmp_path, is_on_child):
    """The collider is off the player's origin, so it changes sides when the player is mirrored."""

    def level(query, facing):
        feeler = (
            f"public class NAME : MonoBehaviour {{ public LayerMask mask; public bool On() => {query}; }}"
        )
        sensor = script(tmp_path, 8, "Feeler", feeler, mask={"m_Bits": 8})
        jump = f"{WALK} if ({KEY} && GetComponentInChildren<Feeler>().On()) {LEAP}"
        parts = box(0.4, 0.5, m_Offset=(0.1, 0)), BODY, mover(tmp_path, jump), *[sensor] * (not is_on_child)
        root = thing(90, "Player", *parts, at=(3, 4, 0), scale=(2 * facing, 2, 1))
        character(tmp_path, root, thing(200, "Feet", *[sensor] * is_on_child, at=(0, -0.1, 0), under=91))
        return import_level(tmp_path / "Assets/Scenes/Level.unity", Options()).scene

    before = level("Physics2D.Raycast(transform.position, Vector2.down, 0.55f, mask)", 1)
    found = standing_audit(before, World(before), GAME_PROBE, 0.01, lambda _: None)
    [line] = [each.change.line for each in advice_for(found).fixes if "OverlapBox" in each.change.line]
    for facing in (1, -1):
        check = level(line, facing).ground_check
        assert (check.shape, check.x, check.y, check.assumed) == ("box", 0, 0, ())


@pytest.mark.parametrize(
    ("other", "assumed"),
    [
        ("Physics2D.Raycast(feet.position + Vector3.down / 10, Vector2.left, 0.5f, mask)", ("shape",)),
        ("Physics2D.OverlapCircle(feet.position + Vector3.right * 0.7f, 0.1f, mask)", ("shape",)),
        ("Physics2D.Raycast(feet.position, Vector2.right, 0.5f, 1 << 0)", ()),
        (WALL, ()),
    ],
)
def test_a_query_beside_the_soles_that_allows_the_same_jump_leaves_the_check_in_doubt(
    tmp_path, other, assumed
):
    assert gated(tmp_path, f"({CIRCLE} || {other})").ground_check.assumed == assumed


def test_a_wall_jump_leaves_no_doubt_however_low_its_query_is(tmp_path):
    low = "Physics2D.Raycast(feet.position, Vector2.right, 0.5f, mask)"
    kick = f"if ({KEY} && {low}) body.velocity = new Vector2(-pace, leap);"
    assert gated(tmp_path, CIRCLE, before=kick).ground_check.assumed == ()


@pytest.mark.parametrize(
    ("handler", "rest", "reacts"),
    [
        ('Invoke("Next", 2);', "void Next() { SceneManager.LoadScene(1); }", True),
        ("other.transform.position = Vector3.zero;", "", True),
        ("other.rigidbody.AddForce(Vector2.up * 900);", "", True),
        ("other.gameObject.GetComponent<Health>().TakeDamage(1);", "", True),
        ("Destroy(other.gameObject);", "", True),
        ("Destroy(gameObject, 1);", "", False),
        ("GetComponent<AudioSource>().Play();", "", False),
        ("other.transform.SetParent(transform);", "void Update() { this.transform.position += way; }", False),
    ],
)
def test_a_collider_whose_script_sends_the_player_elsewhere_is_marked(tmp_path, handler, rest, reacts):
    members = f"void OnCollisionEnter2D(Collision2D other) {{ {handler} }} {rest}"
    own = script(tmp_path, 8, "Thing", f"public class NAME : MonoBehaviour {{ {members} }}")
    found = Imported(scene(tmp_path, thing(10, "Floor", box(20, 1)), thing(20, "Slab", box(), own)))
    assert {each.name: each.reacts for each in found.colliders} == {"Floor": False, "Slab": reacts}


@pytest.mark.parametrize(
    ("walk", "is_assumed"), [(WALK, False), (f"{WALK} body.gravityScale = Brain.Now;", True)]
)
def test_a_gravity_that_cannot_be_followed_may_hold_the_body_on_a_slope(tmp_path, walk, is_assumed):
    assert ("slope_handling" in character(tmp_path, player(mover(tmp_path, walk))).assumed) == is_assumed


@pytest.mark.parametrize(
    ("act", "rest", "reacts"),
    [
        ("body.bodyType = RigidbodyType2D.Static;", "", True),
        ("Fail();", "void Fail() { SceneManager.LoadScene(0); }", True),
        ("transform.position = Vector3.zero;", "", True),
        ("leap = 11;", "void Fail() { SceneManager.LoadScene(0); }", False),
    ],
)
def test_a_tag_at_which_the_player_s_own_script_ends_its_stay_is_marked(tmp_path, act, rest, reacts):
    members = (
        f'void OnCollisionEnter2D(Collision2D c) {{ if (c.gameObject.tag == "Goo") {{ {act} }} }} {rest}'
    )
    level = thing(10, "Floor", box(20, 1)), thing(20, "Slab", box(), m_TagString="Goo")
    found = Imported(scene(tmp_path, *level, player(mover(tmp_path, WALK, members))))
    assert {each.name: each.reacts for each in found.colliders} == {"Floor": False, "Slab": reacts}


def test_scripts_that_are_too_long_to_follow_may_hold_the_body_on_a_slope(tmp_path, monkeypatch):
    monkeypatch.setattr("probe_studio.importers.unity.game._MOST_CALLS", 0)
    assert "slope_handling" in gated(tmp_path, CIRCLE).assumed
