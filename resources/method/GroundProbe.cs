// Ground detection for Unity in 3D, by the method of Roystan Ross's article. From Probe Studio (MIT).
//
// Add it to the character's root, and give it the lowest point of the capsule:
//     if (GetComponent<GroundProbe>().Probe(soles, out RaycastHit ground)) { ... }
// It returns false if there is nothing to stand on within the reach. ground.distance is how far to move
// down to rest (negative when sunk), and point, normal and collider are the ground's. It moves nothing.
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
    RaycastHit[] hits = new RaycastHit[16];

    public bool Probe(Vector3 soles, out RaycastHit ground)
    {
        // 1. Cast the feet down. A cast tells nothing of what it starts inside, so sunk feet try again from
        // higher up, and feet that are pressed into a wall or a ceiling try half the radius.
        Vector3 feet = soles + Vector3.up * radius;
        float size = radius - Shrink, lift = 0, length = reach + radius;
        bool inside, found = Cast(feet, size, Vector3.down, length, out ground, out inside);
        if (inside) found = Cast(feet + Vector3.up * (lift = radius / 2), size, Vector3.down, length, out ground, out inside);
        if (inside) found = Cast(feet + Vector3.up * (lift = 0), size = radius / 2, Vector3.down, length, out ground, out inside);
        if (!found) return false;
        Vector3 centre = feet + Vector3.up * (lift - ground.distance);
        Measure(ref ground, feet, centre);

        // A cast reports one contact, but feet in a crease have two. A short slide downhill finds the other.
        RaycastHit other;
        Vector3 downhill = Vector3.ProjectOnPlane(Vector3.down, ground.normal).normalized;
        Vector3 slide = downhill * 4 * RayOffset + ground.normal * 4 * Shrink;
        if (!CanStandOn(ground.normal) && Cast(centre, size - Shrink, slide.normalized, slide.magnitude, out other, out inside))
        {
            Measure(ref other, feet, centre + slide.normalized * other.distance);
            if (CanStandOn(other.normal)) ground = other;
            else if (Wedge(ref ground, other)) return ground.distance <= reach;
        }

        // 2 and 3. Recover the true faces at the contact, and keep one that passes the angle filter.
        if (CanStandOn(ground.normal))
        {
            RaycastHit nearHit, farHit;
            Vector3 inward = Level(ground.normal) * RayOffset;
            Vector3 above = ground.point + Vector3.up * radius * ground.normal.y;
            bool near = FaceAt(ground.point, above + inward, out nearHit);
            bool far = FaceAt(ground.point, above - inward, out farHit);
            if (near && far) near = Vector3.Angle(nearHit.normal, ground.normal) <= Vector3.Angle(farHit.normal, ground.normal);
            if (near || far) ground.normal = near ? nearHit.normal : farHit.normal; // The tip of a post has no face.
            return ground.distance <= reach;
        }

        // 4. The contact is on a wall. Follow it down to learn the normal of the ground beneath.
        RaycastHit foot;
        bool hasFoot = Cast(ground.point + ground.normal * RayOffset, 0, downhill, 4 * length, out foot, out inside);
        Vector3 normal = hasFoot && CanStandOn(foot.normal) ? foot.normal : Vector3.up;

        // 5. Simulate the sphere cast that the wall stopped: one ray, through the spot that would touch ground.
        float groundAngle = Vector3.Angle(normal, Vector3.up) * Mathf.Deg2Rad;
        float x = Mathf.Sin(groundAngle);
        float y = Mathf.Cos(groundAngle);
        if (!Cast(feet - Level(normal) * x * radius, 0, Vector3.down, y * radius + reach, out ground, out inside)) return false;
        ground.distance -= y * radius;
        return CanStandOn(ground.normal);
    }

    bool CanStandOn(Vector3 normal) => Vector3.Angle(normal, Vector3.up) <= standAngle + 0.1f; // The very limit counts.

    static Vector3 Level(Vector3 normal) => new Vector3(normal.x, 0, normal.z).normalized;

    // Turns the hit of a thinner sphere, which stopped at `centre`, into that of the feet.
    void Measure(ref RaycastHit hit, Vector3 feet, Vector3 centre)
    {
        Vector3 arm = centre - hit.point;
        hit.normal = arm.normalized;
        hit.distance = hit.normal.y > 0.01f ? feet.y - centre.y + (arm.magnitude - radius) / hit.normal.y : Mathf.Infinity;
    }

    // Is there a standable face under `from`? The ray may slip past the contact and land on something lower.
    bool FaceAt(Vector3 contact, Vector3 from, out RaycastHit hit)
    {
        bool inside;
        return Cast(from, 0, Vector3.down, 2 * radius, out hit, out inside)
            && Vector3.Dot(hit.normal, contact - hit.point) <= Shrink && CanStandOn(hit.normal);
    }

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

    // The nearest hit of a sphere, or of a ray for size 0, leaving out triggers and the character's own colliders.
    bool Cast(Vector3 from, float size, Vector3 direction, float length, out RaycastHit nearest, out bool inside)
    {
        int count = size > 0
            ? Physics.SphereCastNonAlloc(from, size, direction, hits, length, groundLayers, QueryTriggerInteraction.Ignore)
            : Physics.RaycastNonAlloc(from, direction, hits, length, groundLayers, QueryTriggerInteraction.Ignore);
        if (count == hits.Length) // A full buffer may have left out the nearest hit.
        {
            hits = new RaycastHit[2 * count];
            return Cast(from, size, direction, length, out nearest, out inside);
        }
        bool found = inside = false;
        nearest = new RaycastHit();
        for (int i = 0; i < count; i++)
        {
            if (hits[i].collider.transform.IsChildOf(transform)) continue;
            if (hits[i].distance == 0) inside = true; // This is how Unity reports an overlap at the start.
            else if (!found || hits[i].distance < nearest.distance) { nearest = hits[i]; found = true; }
        }
        return found;
    }
}
