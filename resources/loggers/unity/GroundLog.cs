using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using UnityEngine;

// Add to the player. Writes one row a physics step, after the player has moved.
//
// After your ground check:      GroundLog.Grounded = isGrounded;
// To see a cast as a step:      GroundLog.Box(origin, size, Vector2.down, distance, hit);
// Or an overlap:                GroundLog.OverlapCircle(groundCheck.position, radius, isGrounded);
public class GroundLog : MonoBehaviour
{
    // Until you set it, the log says whether the Rigidbody2D touches ground of up to 46 degrees.
    public static bool? Grounded;

    [Tooltip("From the folder that holds Assets")]
    public string path = "ground.log";

    const int MostCasts = 32;  // In one step.
    static readonly List<string> casts = new List<string>();
    // A reloaded scene goes on with the same log. Its frames count from 0 again, which marks the restart.
    static readonly HashSet<string> begun = new HashSet<string>();
    const float PlatformReach = 0.1f;
    readonly RaycastHit2D[] below = new RaycastHit2D[1];
    Transform platform;  // What the player stands on, or last stood on.
    StreamWriter file;

    // The editor may keep static fields from one press of Play to the next.
    [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
    static void StartAfresh()
    {
        begun.Clear();
    }

    public static void Ray(Vector2 origin, Vector2 direction, float distance, RaycastHit2D hit)
    {
        Add("ray", origin, Vector2.zero, direction, distance, hit);
    }

    public static void Circle(Vector2 origin, float radius, Vector2 direction, float distance, RaycastHit2D hit)
    {
        Add("circle", origin, new Vector2(2 * radius, 2 * radius), direction, distance, hit);
    }

    public static void Box(Vector2 origin, Vector2 size, Vector2 direction, float distance, RaycastHit2D hit)
    {
        Add("box", origin, size, direction, distance, hit);
    }

    public static void Capsule(Vector2 origin, Vector2 size, Vector2 direction, float distance, RaycastHit2D hit)
    {
        Add("capsule", origin, size, direction, distance, hit);
    }

    // A Collider2D converts to bool, so what Physics2D gave back can be passed as it is.
    public static void OverlapCircle(Vector2 centre, float radius, bool found)
    {
        AddOverlap("circle", centre, new Vector2(2 * radius, 2 * radius), found);
    }

    public static void OverlapBox(Vector2 centre, Vector2 size, bool found)
    {
        AddOverlap("box", centre, size, found);
    }

    public static void OverlapCapsule(Vector2 centre, Vector2 size, bool found)
    {
        AddOverlap("capsule", centre, size, found);
    }

    static void AddOverlap(string shape, Vector2 centre, Vector2 size, bool found)
    {
        if (casts.Count >= MostCasts) return;
        casts.Add(FormattableString.Invariant(
            $"overlap-{shape} {centre.x:R} {centre.y:R} {size.x:R} {size.y:R} {(found ? 1 : 0)}"));
    }

    static void Add(string shape, Vector2 origin, Vector2 size, Vector2 direction, float distance, RaycastHit2D hit)
    {
        if (casts.Count >= MostCasts) return;
        string text = FormattableString.Invariant(
            $"{shape} {origin.x:R} {origin.y:R} {size.x:R} {size.y:R} {direction.x:R} {direction.y:R} {distance:R}");
        if (hit.collider != null)
            text += FormattableString.Invariant(
                $" {hit.point.x:R} {hit.point.y:R} {hit.normal.x:R} {hit.normal.y:R} {hit.distance:R}");
        casts.Add(text);
    }

    void OnEnable()
    {
        Grounded = null;
        casts.Clear();
        string whole = Path.Combine(Application.dataPath, "..", path);
        bool goesOn = !begun.Add(whole) && File.Exists(whole);
        var mode = goesOn ? FileMode.Append : FileMode.Create;
        file = new StreamWriter(new FileStream(whole, mode, FileAccess.Write, FileShare.ReadWrite));
        file.AutoFlush = true;
        if (!goesOn) file.WriteLine("frame,time,x,y,vx,vy,grounded,platform,platform_x,platform_y,platform_angle,casts");
        StartCoroutine(WriteRows());
    }

    void OnDisable()
    {
        StopAllCoroutines();
        if (file != null) file.Dispose();
    }

    string PlatformCells()
    {
        if (platform == null) return ",,,";
        string place = platform.name;
        for (Transform above = platform.parent; above != null; above = above.parent) place = above.name + "/" + place;
        place = "\"" + place.Replace("\"", "\"\"") + "\"";
        return FormattableString.Invariant(
            $"{place},{platform.position.x:R},{platform.position.y:R},{platform.eulerAngles.z:R}");
    }

    IEnumerator WriteRows()
    {
        var body = GetComponent<Rigidbody2D>();
        var shape = GetComponentInChildren<Collider2D>();
        var floors = new ContactFilter2D();
        floors.SetNormalAngle(44, 136);
        var afterPhysics = new WaitForFixedUpdate();
        Vector2 before = transform.position;
        for (int frame = 0; ; frame++)
        {
            yield return afterPhysics;
            bool simulated = body != null && body.bodyType == RigidbodyType2D.Dynamic;
            Vector2 at = simulated ? body.position : (Vector2)transform.position;
#if UNITY_6000_0_OR_NEWER
            Vector2 velocity = simulated ? body.linearVelocity : (at - before) / Time.fixedDeltaTime;
#else
            Vector2 velocity = simulated ? body.velocity : (at - before) / Time.fixedDeltaTime;
#endif
            bool grounded = Grounded ?? (body != null && body.IsTouching(floors));
            if (grounded && shape != null && shape.Cast(Vector2.down, floors, below, PlatformReach) > 0)
                platform = below[0].collider.transform;
            string made = string.Join(" / ", casts);
            file.WriteLine(FormattableString.Invariant(
                $"{frame},{Time.fixedTime:R},{at.x:R},{at.y:R},{velocity.x:R},{velocity.y:R},{grounded},{PlatformCells()},{made}"));
            casts.Clear();
            before = at;
        }
    }
}
