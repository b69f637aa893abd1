// The parts of Unity's API that GroundProbe uses, with the signatures of Unity's scripting reference.
// Each cast is a line to the test, which answers with its hits.
using System;
using System.Globalization;
using System.Linq;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 up => new Vector3(0, 1, 0);
        public static Vector3 down => new Vector3(0, -1, 0);
        public float magnitude => (float)Math.Sqrt(Dot(this, this));
        public Vector3 normalized => magnitude > 1e-5f ? this * (1 / magnitude) : new Vector3();
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => new Vector3(a.x - b.x, a.y - b.y, a.z - b.z);
        public static Vector3 operator *(Vector3 a, float d) => new Vector3(a.x * d, a.y * d, a.z * d);
        public static float Dot(Vector3 a, Vector3 b) => a.x * b.x + a.y * b.y + a.z * b.z;
        public static Vector3 Cross(Vector3 a, Vector3 b) =>
            new Vector3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
        public static Vector3 ProjectOnPlane(Vector3 vector, Vector3 planeNormal) =>
            vector - planeNormal.normalized * Dot(vector, planeNormal.normalized);
        public static float Angle(Vector3 from, Vector3 to) => from.magnitude * to.magnitude == 0 ? 0
            : (float)Math.Acos(Math.Max(-1, Math.Min(1, Dot(from.normalized, to.normalized)))) / Mathf.Deg2Rad;
        public override string ToString() => $"{x:G9} {y:G9} {z:G9}";
    }

    public struct Mathf
    {
        public const float Deg2Rad = (float)(Math.PI / 180), Infinity = float.PositiveInfinity;
        public static float Sin(float f) => (float)Math.Sin(f);
        public static float Cos(float f) => (float)Math.Cos(f);
    }

    public struct LayerMask
    {
        public int value { get; set; }
        public static implicit operator int(LayerMask mask) => mask.value;
        public static implicit operator LayerMask(int intVal) => new LayerMask { value = intVal };
    }

    public struct RaycastHit
    {
        public Vector3 point { get; set; }
        public Vector3 normal { get; set; }
        public float distance { get; set; }
        public Collider collider { get; internal set; }
    }

    public enum QueryTriggerInteraction { UseGlobal, Ignore, Collide }
    public class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
    public class Component { public Transform transform { get; internal set; } }
    public class Collider : Component { }
    public class MonoBehaviour : Component { }

    public class Transform
    {
        public Transform parent { get; set; }
        public bool IsChildOf(Transform parent) => this == parent || (this.parent?.IsChildOf(parent) ?? false);
    }

    public static class Physics
    {
        public const int DefaultRaycastLayers = ~4;

        public static int RaycastNonAlloc(Vector3 origin, Vector3 direction, RaycastHit[] results,
            float maxDistance = Mathf.Infinity, int layerMask = DefaultRaycastLayers,
            QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            SphereCastNonAlloc(origin, 0, direction, results, maxDistance, layerMask, queryTriggerInteraction);

        public static int SphereCastNonAlloc(Vector3 origin, float radius, Vector3 direction, RaycastHit[] results,
            float maxDistance = Mathf.Infinity, int layerMask = DefaultRaycastLayers,
            QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal)
        {
            Console.WriteLine($"cast {origin} {direction} {radius:G9} {maxDistance:G9}");
            // Every cast also meets things that must be left out: more of the character's own colliders than
            // the first buffer holds, a trigger, and a collider on the Ignore Raycast layer.
            int strays = (queryTriggerInteraction != QueryTriggerInteraction.Ignore ? 1 : 0) + (layerMask & 4);
            var hits = Enumerable.Repeat(Game.Hit(new float[7], Game.Character), 20)
                .Concat(Enumerable.Repeat(Game.Hit(new float[] { 0, 0, 0, 0, 1, 0, 1e-6f }, null), strays))
                .Concat(Console.ReadLine().Split(new[] { ';' }, StringSplitOptions.RemoveEmptyEntries)
                    .Select(each => Game.Hit(Game.Numbers(each), null)))
                .Take(results.Length).ToArray();
            hits.CopyTo(results, 0);
            return hits.Length;
        }
    }

    static class Game
    {
        public static Transform Character = new Transform();

        public static float[] Numbers(string line) => line.Split(' ').Select(float.Parse).ToArray();

        static Vector3 At(float[] numbers, int at) => new Vector3(numbers[at], numbers[at + 1], numbers[at + 2]);

        public static RaycastHit Hit(float[] numbers, Transform parent) => new RaycastHit
        {
            point = At(numbers, 0), normal = At(numbers, 3), distance = numbers[6],
            collider = new Collider { transform = new Transform { parent = parent } },
        };

        static void Main()
        {
            CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            var probe = new GroundProbe { transform = Character };
            for (string line; (line = Console.ReadLine()) != null;)
            {
                RaycastHit ground;
                bool grounded = probe.Probe(At(Numbers(line), 0), out ground);
                Console.WriteLine(grounded ? $"ground {ground.distance:G9} {ground.normal}" : "air");
            }
        }
    }
}
