// Loads what was compiled against Game.cs through a real ContentManager, and prints what came out.
using System;
using System.Collections;
using System.Linq;
using Game;
using Microsoft.Xna.Framework.Content;

class Load : IServiceProvider
{
    public object GetService(Type type) { return null; }

    static string Show(object value)
    {
        if (value == null) return "null";
        if (value is IEnumerable && !(value is string))
            return "[" + string.Join(" ", ((IEnumerable) value).Cast<object>().Select(Show)) + "]";
        Type type = value.GetType();
        if (type.Namespace != "Game" || type.IsEnum) return value.ToString();
        var fields = type.GetFields().Where(it => !it.IsStatic).OrderBy(it => it.Name);
        return type.Name + "(" + string.Join(" ", fields.Select(it => Show(it.GetValue(value)))) + ")";
    }

    static void Main(string[] arguments)
    {
        var content = new ContentManager(new Load(), arguments[0]);
        Level level = content.Load<Level>("level");
        var eel = (Monster) level.Entities[0];
        Console.WriteLine(Show(new object[] { level.Title, level.Stars, level.Secret(), level.Hints, level.Difficulty }));
        Console.WriteLine(Show(new object[] { level.Entities, eel.Health, eel.Attacks, level.Limits["depth"] }));
        Console.WriteLine(Show(new object[] { level.Anything, level.Reward, level.Numbers, level.Weakness, level.Route }));
        Console.WriteLine(Show(new object[] { level.Start.Number, level.Start.Next.Number, level.Start.Next.Next == level.Start }));
        Console.WriteLine(Show(content.Load<Gold>("gold")));
        Speech speech = content.Load<Speech>("speech");
        Console.WriteLine(Show(new object[] { speech.Speaker, speech }));

        // Every member is stored, so loading overwrites all that the constructor did.
        Defaults loaded = content.Load<Defaults>("defaults"), made = new Defaults();
        Console.WriteLine(Show(loaded) == Show(made) && loaded.Doubled == made.Doubled && loaded.Automatic == made.Automatic);
    }
}
