// As much of Unity as the logger uses, and a game of three steps that is then killed.
using System;
using System.Collections;
using System.Globalization;
using System.Reflection;
using UnityEngine;

namespace UnityEngine
{
    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) { this.x = x; this.y = y; }
        public static Vector2 zero => new Vector2(0, 0);
        public static Vector2 down => new Vector2(0, -1);
        public static Vector2 operator -(Vector2 a, Vector2 b) => new Vector2(a.x - b.x, a.y - b.y);
        public static Vector2 operator /(Vector2 a, float b) => new Vector2(a.x / b, a.y / b);
        public static implicit operator Vector2(Vector3 a) => new Vector2(a.x, a.y);
    }
    public struct Vector3 { public float x, y, z; }
    public struct RaycastHit2D { public Collider2D collider; public Vector2 point, normal; public float distance; }
    public struct ContactFilter2D { public void SetNormalAngle(float least, float most) { } }
    public enum RigidbodyType2D { Dynamic, Kinematic, Static }
    public class Collider2D
    {
        public Transform transform = new Transform { name = "Lift, \"east\"", parent = new Transform { name = "Level" } };
        public int Cast(Vector2 direction, ContactFilter2D filter, RaycastHit2D[] results, float distance)
        {
            results[0].collider = this;
            return 1;
        }
    }
    public class Transform { public Vector3 position, eulerAngles; public string name; public Transform parent; }
    public class WaitForFixedUpdate { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }
    public enum RuntimeInitializeLoadType { SubsystemRegistration }
    public class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType when) { }
    }
    public static class Application { public static string dataPath; }
    public static class Time { public static float fixedTime, fixedDeltaTime = 0.02f; }
    public class Rigidbody2D
    {
        public RigidbodyType2D bodyType;
        public Vector2 position;
#if UNITY_6000_0_OR_NEWER
        public Vector2 linearVelocity = new Vector2(12.5f, 0);
#else
        public Vector2 velocity = new Vector2(12.5f, 0);
#endif
        public bool IsTouching(ContactFilter2D filter) => true;
    }
    public class MonoBehaviour
    {
        public Transform transform = new Transform();
        public Rigidbody2D rigidbody = new Rigidbody2D();
        public IEnumerator coroutine;
        public T GetComponent<T>() where T : class => rigidbody as T;
        public T GetComponentInChildren<T>() where T : class => new Collider2D() as T;
        public void StartCoroutine(IEnumerator routine) { (coroutine = routine).MoveNext(); }
        public void StopAllCoroutines() { coroutine = null; }
    }
}

static class Game
{
    static void Call(GroundLog log, string method)
    {
        typeof(GroundLog).GetMethod(method, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(log, null);
    }

    static void Main(string[] arguments)
    {
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");  // It writes decimals with commas.
        Application.dataPath = arguments[0];
        var log = new GroundLog();
        Call(log, "OnEnable");
        for (int step = 1; step <= 3; step++)
        {
            Time.fixedTime = step * Time.fixedDeltaTime;
            if (step == 2)
            {
                var hit = new RaycastHit2D
                {
                    collider = new Collider2D(), point = new Vector2(0.25f, 0), normal = new Vector2(0, 1), distance = 0.375f
                };
                GroundLog.Box(new Vector2(0.25f, 0.5f), new Vector2(0.75f, 0.25f), Vector2.down, 0.5f, hit);
                GroundLog.Ray(new Vector2(0.25f, 0.5f), new Vector2(3, 4), float.PositiveInfinity, new RaycastHit2D());
            }
            if (step == 3) GroundLog.OverlapCircle(new Vector2(0.75f, 0), 0.25f, true);
            if (step == 3) GroundLog.OverlapBox(new Vector2(0.75f, 1), new Vector2(0.5f, 0.25f), false);
            if (step == 3) GroundLog.Grounded = false;
            log.rigidbody.position = new Vector2(0.25f * step, 0);
            log.coroutine.MoveNext();
        }
        if (arguments.Length > 1)  // The scene is reloaded, and runs for one more step.
        {
            Call(log, "OnDisable");
            Call(log = new GroundLog(), "OnEnable");
            Time.fixedTime += Time.fixedDeltaTime;
            log.coroutine.MoveNext();
        }
        System.Diagnostics.Process.GetCurrentProcess().Kill();
    }
}
