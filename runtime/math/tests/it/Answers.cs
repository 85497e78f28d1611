// Works out, for each line of seeded numbers, what fna.rs works out, and prints one answer a line.
using System;
using System.IO;
using System.Linq;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics.PackedVector;

static class Answers
{
    static void Say(string name, params float[] numbers)
    {
        Console.WriteLine(name + " " + string.Join(" ", numbers.Select(it => it.ToString("R"))));
    }

    static void Say(string name, Vector2 v) { Say(name, v.X, v.Y); }
    static void Say(string name, Vector3 v) { Say(name, v.X, v.Y, v.Z); }
    static void Say(string name, Vector4 v) { Say(name, v.X, v.Y, v.Z, v.W); }
    static void Say(string name, Color c) { Say(name, c.R, c.G, c.B, c.A); }
    static void Say(string name, Plane p) { Say(name, new Vector4(p.Normal, p.D)); }
    static void Say(string name, BoundingSphere s) { Say(name, new Vector4(s.Center, s.Radius)); }
    static void Say(string name, Rectangle r) { Say(name, r.X, r.Y, r.Width, r.Height); }
    static void Say(string name, Quaternion q) { Say(name, Matrix.CreateFromQuaternion(q)); }

    static void Say(string name, Matrix m)
    {
        Say(name, m.M11, m.M12, m.M13, m.M14, m.M21, m.M22, m.M23, m.M24,
            m.M31, m.M32, m.M33, m.M34, m.M41, m.M42, m.M43, m.M44);
    }

    static void Pack(IPackedVector packed, Vector4 channels)
    {
        packed.PackFromVector4(channels);
        // FNA's PackFromVector4 for this type does nothing.
        if (packed is Bgr565) packed = new Bgr565(channels.X, channels.Y, channels.Z);
        var value = Convert.ToUInt64(packed.GetType().GetProperty("PackedValue").GetValue(packed));
        var bytes = BitConverter.GetBytes(value).Select(it => (float) it);
        Say(packed.GetType().Name, bytes.ToArray());
        Say("ToVector4", packed.ToVector4());
    }

    static void Main(string[] arguments)
    {
        foreach (var line in File.ReadLines(arguments[0]))
        {
            var n = line.Split(' ').Select(float.Parse).ToArray();
            Func<int, Vector3> vector = at => new Vector3(n[at], n[at + 1], n[at + 2]);
            Vector3 a = vector(0), b = vector(3), c = vector(6), d = vector(9);
            var t = n[12];
            Packing(new Vector4(a, t), new Vector4(b, d.X), t);
            Transforms(a, b, c, d, t);
            Shapes(a, b, c, d, t);
        }
    }

    static void Packing(Vector4 a, Vector4 b, float t)
    {
        foreach (var it in new IPackedVector[] {
            new Alpha8(), new Bgr565(), new Bgra4444(), new Bgra5551(), new NormalizedByte2(),
            new NormalizedByte4(), new NormalizedShort2(), new NormalizedShort4(), new Rg32(),
            new Rgba1010102(), new Rgba64() }) Pack(it, a);
        foreach (var it in new IPackedVector[] {
            new Byte4(), new Short2(), new Short4(), new HalfSingle(), new HalfVector2(),
            new HalfVector4() }) Pack(it, a * 200);
        Func<Vector4, Color> color = v => new Color((int) v.X, (int) v.Y, (int) v.Z, (int) v.W);
        Color first = color(a * 127), second = color(b * 127);
        Say("Color.Lerp", Color.Lerp(first, second, t));
        Say("Color.Multiply", first * t);
        Say("FromNonPremultiplied", Color.FromNonPremultiplied(first.R, first.G, first.B, second.A));
    }

    static void Transforms(Vector3 a, Vector3 b, Vector3 c, Vector3 d, float t)
    {
        var axis = Vector3.Normalize(c);
        var p = Quaternion.CreateFromYawPitchRoll(a.X, a.Y, a.Z);
        var q = Quaternion.CreateFromAxisAngle(axis, b.X);
        var m = Matrix.CreateScale(1 + t) * Matrix.CreateFromQuaternion(p) * Matrix.CreateTranslation(b);
        var plane = new Plane(a, b, c);
        Say("CreateFromYawPitchRoll", Matrix.CreateFromYawPitchRoll(a.X, a.Y, a.Z));
        Say("Quaternion.Multiply", p * q);
        Say("Concatenate", Quaternion.Concatenate(p, q));
        Say("Quaternion.Divide", p / q);
        Say("Quaternion.Lerp", Quaternion.Lerp(p, q, t));
        Say("Slerp", Quaternion.Slerp(p, q, t));
        Say("Matrix.Multiply", m);
        Say("Matrix.Transform", Matrix.Transform(m, q));
        Say("Matrix.Lerp", Matrix.Lerp(m, Matrix.CreateRotationX(t), t));
        Say("Forward", m.Forward);
        Say("CreateLookAt", Matrix.CreateLookAt(a, b, axis));
        Say("CreateWorld", Matrix.CreateWorld(a, b, axis));
        Say("CreateBillboard", Matrix.CreateBillboard(a, b, axis, null));
        Say("CreateConstrainedBillboard", Matrix.CreateConstrainedBillboard(a, b, axis, null, null));
        Say("CreateReflection", Matrix.CreateReflection(plane));
        Say("CreateShadow", Matrix.CreateShadow(d, plane));
        Say("CreatePerspectiveFieldOfView", Matrix.CreatePerspectiveFieldOfView(1 + t, 1.5f, 1, 9));
        Say("CreatePerspectiveOffCenter", Matrix.CreatePerspectiveOffCenter(-3, t, -t, 2, 1, 9));
        Say("CreateOrthographicOffCenter", Matrix.CreateOrthographicOffCenter(-3, t, -t, 2, 1, 9));
        Say("Vector2.Transform", Vector2.Transform(new Vector2(d.X, d.Y), m));
        Say("Vector2.TransformNormal", Vector2.TransformNormal(new Vector2(d.X, d.Y), m));
        Say("Vector3.Transform", Vector3.Transform(d, m));
        Say("Vector3.TransformNormal", Vector3.TransformNormal(d, m));
        Say("Vector3.Transform", Vector3.Transform(d, q));
        Say("Reflect", Vector3.Reflect(d, axis));
        Say("Plane.Transform", Plane.Transform(plane, m));
        Say("Plane.Transform", Plane.Transform(plane, q));
    }

    static void Shapes(Vector3 a, Vector3 b, Vector3 c, Vector3 d, float t)
    {
        Say("Barycentric", Vector3.Barycentric(a, b, c, t, d.X));
        Say("CatmullRom", Vector3.CatmullRom(a, b, c, d, t));
        Say("Hermite", Vector3.Hermite(a, b, c, d, t));
        Say("SmoothStep", Vector3.SmoothStep(a, b, t));
        Say("WrapAngle", MathHelper.WrapAngle(a.X * 9));
        var box = BoundingBox.CreateFromPoints(new[] { a, b });
        var sphere = new BoundingSphere(c, 1 + t);
        var ray = new Ray(d, Vector3.Normalize(a + b - d));
        Say("CreateMerged", BoundingSphere.CreateMerged(sphere, BoundingSphere.CreateFromBoundingBox(box)));
        Say("Ray.Intersects", ray.Intersects(box) ?? -1, ray.Intersects(sphere) ?? -1);
        Say("Contains", (int) box.Contains(sphere), (int) sphere.Contains(box), (int) box.Contains(d));
        Say("Plane.Intersects", (int) new Plane(b, c, d).Intersects(new BoundingSphere(a, t)));
        var frustum = new BoundingFrustum(Matrix.CreateTranslation(a) * Matrix.CreatePerspective(1, 2, 1, 3 + t));
        foreach (var corner in frustum.GetCorners().Concat(box.GetCorners())) Say("GetCorners", corner);
        foreach (var side in new[] { frustum.Near, frustum.Far, frustum.Left, frustum.Right, frustum.Top, frustum.Bottom })
            Say("Planes", side);
        Func<Vector3, Rectangle> area = v => new Rectangle((int) (v.X * 9), (int) (v.Y * 9), 15, 20 + (int) (v.Z * 5));
        Say("Intersect", Rectangle.Intersect(area(a), area(b)));
        Say("Union", Rectangle.Union(area(a), area(b)));
    }
}
