// The rows `load-*` in FNA: FnaLoad.exe FOLDER. It prints the nanoseconds that loading every texture
// below the folder takes, the second time, when the code is compiled.
using System;
using System.Diagnostics;
using System.IO;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Content;
using Microsoft.Xna.Framework.Graphics;

class Load : Game
{
    static void Main(string[] arguments)
    {
        string root = arguments[0];
        string[] files = Directory.GetFiles(root, "*.xnb", SearchOption.AllDirectories);
        var game = new Load();
        new GraphicsDeviceManager(game) { GraphicsProfile = GraphicsProfile.HiDef };
        game.RunOneFrame();
        for (int turn = 0; turn < 2; turn++)
        {
            var content = new ContentManager(game.Services, root);
            var clock = Stopwatch.StartNew();
            foreach (string file in files)
                content.Load<Texture2D>(Path.ChangeExtension(file.Substring(root.Length + 1), null));
            Console.WriteLine(clock.Elapsed.Ticks * 100);
            content.Unload();
        }
    }
}
