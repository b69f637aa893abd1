// Ground detection for Unity in 3D, by the method of Roystan Ross's article. From Probe Studio (MIT).
//
// Add it to the character's root, and give it the lowest point of the capsule:
//     if (GetComponent<GroundProbe>().Probe(soles, out RaycastHit ground)) { ... }
// It returns false if there is nothing to stand on within the reach. ground.distance is how far to move
// down to rest (negative when sunk), and point, normal and collider are the ground's. It moves nothing.
// The reach finds ground during a jump too: the feet touch it when the distance is about zero.
//
// On plain ground one SphereCast is as good. This gains the true face's normal at a corner, where a
// SphereCast's is a blend, and the floor beneath a steep wall that the character leans on.
// Limits: round feet, +Y up, one stand angle, and about 1 km from the origin. A pit of three steep walls
// is not ground. It was NOT RUN IN UNITY: only under mono, with Probe Studio's casts in place of Unity's.
using UnityEngine;

public class GroundProbe : MonoBehaviour
{
    public float radius = 0.5f; // Of the character's capsule, in metres.
    public float reach = 0.5f; // Ground that is further below the soles does not count.
    [Range(0, 89)] public float standAngle = 45.0f; // In degrees. Anything steeper is a wall.
    public LayerMask groundLayers = Physics.DefaultRaycastLayers;

    const float Shrink = 0.0005f; // Resting feet touch the ground, so the cast is this much thinner.
    const float RayOffset = 0.002f; // From a contact to the rays beside it.
    const float Slide = 0.008f; // The largest gap that counts as a second contact.
    RaycastHit[] hits = new RaycastHit[16];
    bool startedInside; // Of the last cast.

    public bool Probe(Vector3 soles, out RaycastHit ground)
    {
        // 1. Cast the feet down. A cast tells nothing of what it starts inside, so it may have to try again.
        Vector3 feet = soles + Vector3.up * radius, start = feet;
        float size = radius - Shrink, length = reach + radius;
        bool found = Cast(start, size, Vector3.down, length, out ground);
        if (startedInside) // The feet may be sunk, so start higher up.
        {
            start = feet + Vector3.up * radius * 0.5f;
            found = Cast(start, size, Vector3.down, length, out ground);
        }
        if (startedInside) // They are pressed into a wall or a ceiling, which half the radius clears.
        {
            start = feet;
            size = radius * 0.5f;
            found = Cast(start, size, Vector3.down, length, out ground);
        }
        if (!found) return false;
        Vector3 centre = start + Vector3.down * ground.distance;
        Measure(ref ground, feet, centre);

        // A cast reports one contact, but feet in a crease have two. A short slide downhill finds the other.
        Vector3 downhill = Vector3.ProjectOnPlane(Vector3.down, ground.normal).normalized;
        Vector3 slide = (downhill + ground.normal * 0.25f).normalized;
        if (!CanStandOn(ground.normal) && Cast(centre, size - Shrink, slide, Slide, out RaycastHit other))
        {
            Measure(ref other, feet, centre + slide * other.distance);
            if (CanStandOn(other.normal)) ground = other;
            else if (Wedge(ref ground, other)) return ground.distance <= reach;
        }

        // 2 and 3. Recover the true faces at the contact, and keep one that passes the angle filter.
        if (CanStandOn(ground.normal))
        {
            Vector3 inward = Lean(ground.normal) * RayOffset;
            if (!RecoverFace(ref ground, inward)) // Both rays can miss where three faces meet.
                RecoverFace(ref ground, Vector3.Cross(inward, Vector3.up));
            return ground.distance <= reach; // The tip of a post has no face, and keeps the contact's normal.
        }

        // 4. The contact is on a wall. Follow it down to learn the normal of the ground beneath.
        Vector3 offTheWall = ground.point + ground.normal * RayOffset;
        bool hasFoot = Cast(offTheWall, 0, downhill, 4 * length, out RaycastHit foot);
        Vector3 normal = hasFoot && CanStandOn(foot.normal) ? foot.normal : Vector3.up;

        // 5. Simulate the sphere cast that the wall stopped: one ray, through the spot that would touch.
        float groundAngle = Vector3.Angle(normal, Vector3.up) * Mathf.Deg2Rad;
        float x = Mathf.Sin(groundAngle);
        float y = Mathf.Cos(groundAngle);
        found = Cast(feet - Lean(normal) * x * radius, 0, Vector3.down, y * radius + reach, out ground);
        ground.distance -= y * radius;
        return found && CanStandOn(ground.normal);
    }

    // A ray on each side of the contact. Of two standable faces, it takes the normal of the more alike.
    bool RecoverFace(ref RaycastHit contact, Vector3 inward)
    {
        Vector3 above = contact.point + Vector3.up * radius * contact.normal.y;
        bool near = FaceAt(contact.point, above + inward, out RaycastHit nearHit);
        bool far = FaceAt(contact.point, above - inward, out RaycastHit farHit);
        if (near && far) near = Vector3.Dot(nearHit.normal - farHit.normal, contact.normal) >= 0;
        if (near || far) contact.normal = near ? nearHit.normal : farHit.normal;
        return near || far;
    }

    // A slope at the very limit counts, however its normal is rounded.
    bool CanStandOn(Vector3 normal) => Vector3.Angle(normal, Vector3.up) <= standAngle + 0.1f;

    // The way that a normal leans. For one that is straight up, any way that is askew to the axes will do.
    static Vector3 Lean(Vector3 normal)
    {
        Vector3 lean = new Vector3(normal.x, 0, normal.z);
        return lean.magnitude > 0.001f ? lean.normalized : new Vector3(0.8f, 0, 0.6f);
    }

    // Turns the hit of a thinner sphere, which stopped at `centre`, into that of the feet.
    void Measure(ref RaycastHit hit, Vector3 feet, Vector3 centre)
    {
        hit.normal = (centre - hit.point).normalized;
        float gap = Vector3.Dot(feet - hit.point, hit.normal) - radius;
        hit.distance = hit.normal.y > 0.01f ? gap / hit.normal.y : Mathf.Infinity;
    }

    // Is there a standable face under `from`? The ray may slip past the contact and land on something lower.
    bool FaceAt(Vector3 contact, Vector3 from, out RaycastHit hit) =>
        Cast(from, 0, Vector3.down, 2 * radius, out hit)
        && Vector3.Dot(hit.normal, contact - hit.point) <= Shrink && CanStandOn(hit.normal);

    // Two steep walls hold the feet up if up lies between them, and their crease is itself level enough.
    bool Wedge(ref RaycastHit wall, RaycastHit other)
    {
        Vector3 crease = Vector3.Cross(wall.normal, other.normal);
        Vector3 normal = Vector3.ProjectOnPlane(Vector3.up, crease).normalized;
        bool between = Vector3.Dot(Vector3.Cross(wall.normal, normal), crease) > 0
            && Vector3.Dot(Vector3.Cross(normal, other.normal), crease) > 0;
        if (!between || crease.magnitude < 0.01f || !CanStandOn(normal)) return false;
        if (other.distance < wall.distance) wall = other;
        wall.normal = normal;
        return true;
    }

    // The nearest hit of a sphere, or of a ray for size 0. Triggers and the character's colliders are left out.
    bool Cast(Vector3 from, float size, Vector3 direction, float length, out RaycastHit nearest)
    {
        const QueryTriggerInteraction noTriggers = QueryTriggerInteraction.Ignore;
        int count = size > 0
            ? Physics.SphereCastNonAlloc(from, size, direction, hits, length, groundLayers, noTriggers)
            : Physics.RaycastNonAlloc(from, direction, hits, length, groundLayers, noTriggers);
        if (count == hits.Length) // A full buffer may have left out the nearest hit.
        {
            hits = new RaycastHit[2 * count];
            return Cast(from, size, direction, length, out nearest);
        }
        nearest = new RaycastHit();
        startedInside = false;
        for (int i = 0; i < count; i++)
        {
            if (hits[i].collider.transform.IsChildOf(transform)) continue;
            if (hits[i].distance == 0) startedInside = true; // Unity reports an overlap at the start so.
            else if (nearest.distance == 0 || hits[i].distance < nearest.distance) nearest = hits[i];
        }
        return nearest.distance > 0;
    }
}
