// The frames of the rows `sprites*` in FNA: FnaSprites.exe SPRITES FRAMES SORT_MODE.
// It prints the nanoseconds a frame from Begin to the end of End.
using System;
using System.Diagnostics;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;

class Sprites : Game
{
    static void Main(string[] arguments)
    {
        int sprites = int.Parse(arguments[0]), frames = int.Parse(arguments[1]);
        var mode = (SpriteSortMode)Enum.Parse(typeof(SpriteSortMode), arguments[2]);
        using (var game = new Sprites())
        {
            new GraphicsDeviceManager(game);
            game.RunOneFrame();
            var device = game.GraphicsDevice;
            var target = new RenderTarget2D(device, 256, 256);
            var texture = new Texture2D(device, 16, 16);
            var batch = new SpriteBatch(device);
            var watch = new Stopwatch();
            var pixel = new Color[1];
            for (int frame = -3; frame < frames; frame++)
            {
                if (frame == 0) watch.Reset();
                device.SetRenderTarget(target);
                watch.Start();
                batch.Begin(mode, null);
                for (int i = 0; i < sprites; i++)
                    batch.Draw(texture, new Vector2(-100 - i % 100, i / 100), null, Color.White, 0, Vector2.Zero, 1, SpriteEffects.None, i * 7919 % 1000 / 1000f);
                batch.End();
                watch.Stop();
                device.SetRenderTarget(null);
                target.GetData(0, new Rectangle(0, 0, 1, 1), pixel, 0, 1);
            }
            Console.WriteLine(watch.Elapsed.Ticks * 100 / frames);
        }
    }
}
