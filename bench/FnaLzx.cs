// Times FNA's LZX decoder, with no graphics device and no file access on the clock.
//
//   FnaLzx.exe PASSES FILE.xnb...
//
// Prints the nanoseconds that PASSES passes over the files took, after one to compile the code.

using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Content;

static class FnaLzx
{
    // The step of Load that unpacks a file, before any type reader runs.
    static readonly MethodInfo Unpack = typeof(ContentManager).GetMethod(
        "GetContentReaderFromXnb", BindingFlags.NonPublic | BindingFlags.Instance);

    static void Main(string[] args)
    {
        var content = new ContentManager(new GameServiceContainer());
        byte[][] files = args.Skip(1).Select(File.ReadAllBytes).ToArray();
        Pass(content, files);
        var clock = Stopwatch.StartNew();
        for (int left = int.Parse(args[0]); left > 0; left--) Pass(content, files);
        Console.WriteLine(clock.Elapsed.Ticks * 100);
    }

    static void Pass(ContentManager content, byte[][] files)
    {
        foreach (byte[] file in files)
        {
            var afterSignature = new MemoryStream(file) { Position = 4 };
            Unpack.Invoke(content, new object[] {
                "asset", afterSignature, new BinaryReader(afterSignature), (char)file[3], null });
        }
    }
}
