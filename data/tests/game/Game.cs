// Classes that use every rule of XNA's reflective serializer.
using System;
using System.Collections.Generic;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Content;

namespace Game
{
    public enum Element : byte { Fire, Water = 4, Air }

    [Flags]
    public enum Moves : ulong { None = 0, Walk = 1, Swim = 2, Fly = 0x8000000000000000 }

    public struct Range<T> { public T Low, High; }

    public interface IReward { }

    public class Gold : IReward { public int Coins; }

    public abstract class Entity
    {
        public string Name;
        public virtual int Health { get; set; }
        [ContentSerializer(Optional = true)] public float Speed = 1.5f;
    }

    public class Monster : Entity
    {
        public class Attack { public Element Element; public Range<short> Damage; }

        public Monster() { Speed = 4; }
        public Moves Moves;
        public override int Health { get; set; }
        public Attack[] Attacks { get; set; }
    }

    public class Room
    {
        public int Number;
        [ContentSerializer(SharedResource = true)] public Room Next;
    }

    public class Route : List<Vector2> { }

    [ContentSerializerTypeVersion(3)]
    public class Level
    {
        public const int Constant = 1;
        public static int Static;
        public static int StaticProperty { get; set; }
        internal int Internal = 0;
        public event Action Changed { add { } remove { } }
        public int this[int index] { get { return 0; } set { } }
        public int SetterOnly { set { } }
        public int PrivateSetter { get; private set; } = 8;
        public int Computed { get { return 1; } }
        public string[] FixedArray { get { return new string[0]; } }
        public Range<int> FixedStruct { get { return new Range<int>(); } }
        [ContentSerializerIgnore] public int Ignored;

        public List<Entity> Entities;
        public Dictionary<string, Range<float>> Limits;
        public object Anything;
        public IReward Reward;
        public IList<int> Numbers;
        public Element? Weakness;
        public Route Route;
        [ContentSerializer(SharedResource = true)] public Room Start;
        [ContentSerializer(FlattenContent = true)] public Range<int> Difficulty;
        [ContentSerializer(FlattenContent = true, CollectionItemName = "Hint")] public List<string> Hints;
        [ContentSerializer(ElementName = "Password", AllowNull = false)] string secret = null;

        readonly List<int> scores = new List<int>();
        public string Title { get; set; }
        public List<int> Scores { get { return scores; } }
        [ContentSerializer] public int Stars { get; private set; }

        public string Secret() { return secret; }
    }

    public class Tuning { public int Gain = 7; public string Label = "x"; }

    public class Defaults
    {
        public Defaults() { Doubled = 21; Reset(); }
        void Reset() { Assigned = -9; }

        int doubled;
        [ContentSerializer(Optional = true)] public int Doubled { get { return doubled; } set { doubled = value; } }
        [ContentSerializer(Optional = true)] public string Automatic { get; set; } = "a < b\r\né\"";
        [ContentSerializer(Optional = true)] public int Zero;
        [ContentSerializer(Optional = true)] public long Assigned;
        [ContentSerializer(Optional = true)] public bool Yes = true;
        [ContentSerializer(Optional = true)] public char Tab = '\t';
        [ContentSerializer(Optional = true)] public uint Large = 4000000000;
        [ContentSerializer(Optional = true)] public ulong Larger = 4000000000;
        [ContentSerializer(Optional = true)] public float Tenth = 0.1f;
        [ContentSerializer(Optional = true)] public double Endless = double.NegativeInfinity;
        [ContentSerializer(Optional = true)] public Element Element = Element.Air;
        [ContentSerializer(Optional = true)] public int? Some = 0;
        [ContentSerializer(Optional = true)] public int? None = null;
        [ContentSerializer(Optional = true)] public string Empty = string.Empty;
        [ContentSerializer(Optional = true)] public Vector2 Offset = new Vector2(1, -2.5f);
        [ContentSerializer(Optional = true)] public Vector2 Scale = Vector2.One;
        [ContentSerializer(Optional = true)] public Color Tint = Color.White;
        [ContentSerializer(Optional = true)] public Color Glow = new Color(1, 2, 3);
        [ContentSerializer(Optional = true)] public TimeSpan Delay = TimeSpan.FromSeconds(1.5);
        [ContentSerializer(Optional = true)] public List<string> Tags = new List<string>();
        [ContentSerializer(Optional = true)] public int[] Slots = new int[0];
        [ContentSerializer(Optional = true)] public Range<byte> Span = new Range<byte>();
        [ContentSerializer(Optional = true)] public Tuning Tuning = new Tuning();
    }

    public class Unknowable
    {
        [ContentSerializer(Optional = true)] public Color Named = Color.Tomato;
        [ContentSerializer(Optional = true)] public int Random = Environment.TickCount + 1;
        [ContentSerializer(Optional = true)] public List<int> Filled = new List<int> { 1 };
        [ContentSerializer(Optional = true)] public Tuning Changed = new Tuning { Gain = 1 };
        [ContentSerializer(Optional = true)] public int[] Listed = { 1, 2, 3, 4, 5 };
        [ContentSerializer(Optional = true)] public int Known = 2;
        public readonly int ReadOnly;
    }

    public class Branching
    {
        public Branching() { if (Environment.TickCount > 0) Count = 2; }
        [ContentSerializer(Optional = true)] public int Count = 1;
    }

    [ContentSerializerCollectionItemName("Line")]
    public class Speech : List<string> { public string Speaker; }

    [ContentSerializerRuntimeType("Game.Gold, Game")]
    public class GoldContent { public int Amount; }
}
