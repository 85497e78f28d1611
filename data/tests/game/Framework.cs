// As much of the framework's surface as Game.cs names, for compiling it where FNA is not at hand.
using System;

namespace Microsoft.Xna.Framework
{
    public struct Vector2
    {
        public float X, Y;
        public Vector2(float x, float y) { X = x; Y = y; }
        public Vector2(float value) { X = Y = value; }
        public static Vector2 One { get { return new Vector2(1); } }
    }

    public struct Color
    {
        public Color(int r, int g, int b) { }
        public static Color White { get { return new Color(); } }
        public static Color Tomato { get { return new Color(); } }
    }
}

namespace Microsoft.Xna.Framework.Content
{
    public class ContentSerializerAttribute : Attribute
    {
        public bool Optional { get; set; }
        public bool AllowNull { get; set; }
        public bool FlattenContent { get; set; }
        public bool SharedResource { get; set; }
        public string ElementName { get; set; }
        public string CollectionItemName { get; set; }
    }

    public class ContentSerializerIgnoreAttribute : Attribute { }

    public class ContentSerializerRuntimeTypeAttribute : Attribute
    {
        public ContentSerializerRuntimeTypeAttribute(string name) { }
    }

    public class ContentSerializerCollectionItemNameAttribute : Attribute
    {
        public ContentSerializerCollectionItemNameAttribute(string name) { }
    }

    public class ContentSerializerTypeVersionAttribute : Attribute
    {
        public ContentSerializerTypeVersionAttribute(int version) { }
    }
}

namespace Microsoft.Xna.Framework.Content.Pipeline.Serialization.Compiler
{
    public class ContentTypeWriterAttribute : Attribute { }

    public class ContentTypeWriter<T> { }
}
