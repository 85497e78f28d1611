// Plays the asset "clip" of a folder in FNA, and prints its size and each colour that it shows.
using System;
using System.Threading;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;
using Microsoft.Xna.Framework.Media;

class Cinema : Game
{
    static void Main(string[] arguments)
    {
        using (var game = new Cinema())
        {
            new GraphicsDeviceManager(game);
            game.Content.RootDirectory = arguments[0];
            game.RunOneFrame();
            var player = new VideoPlayer();
            player.Play(game.Content.Load<Video>("clip"));
            for (int step = 0; step < 500 && player.State == MediaState.Playing; step++)
            {
                Texture2D frame = player.GetTexture();
                var pixels = new Color[frame.Width * frame.Height];
                frame.GetData(pixels);
                Color it = pixels[pixels.Length / 2];
                Console.WriteLine("frame {0} {1} {2} {3} {4}", frame.Width, frame.Height, it.R, it.G, it.B);
                FrameworkDispatcher.Update();
                Thread.Sleep(20);
            }
            Console.WriteLine(player.State);
            player.Dispose();
        }
    }
}
